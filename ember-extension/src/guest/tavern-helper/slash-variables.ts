// The chat's and the global variables as STscript sees them: texts, some of which hold JSON.

import type { SlashVariable } from '../../generated/protocol';
import type { Table } from './tables';
import { getVariables, variables } from './variables';

type Variable = Pick<SlashVariable, 'key'> & Partial<SlashVariable>;

const CONVERSIONS: Record<string, (text: string) => unknown> = {
  number: Number,
  int: parseInt,
  float: parseFloat,
  boolean: (text) => /^(true|on|1)$/i.test(text),
  bool: (text) => /^(true|on|1)$/i.test(text),
  list: parsed,
  array: parsed,
  dictionary: parsed,
  object: parsed,
  null: () => null,
};

/** A text that is a number is given as one, and a missing variable is empty. */
export function getVariable({ key, index, global }: Variable): unknown {
  const table = getVariables(scopeOf(global));
  const whole = Object.hasOwn(table, key) ? table[key] : undefined;
  const value = index ? (Object(parsed(whole)) as Table)[index] : whole;
  return typeof value === 'string' && value.trim() !== '' && !isNaN(Number(value)) ? Number(value) : (value ?? '');
}

export function setVariable({ key, index, global }: Variable, value: unknown, type = ''): unknown {
  const withMember = (whole: unknown, index: string): string => {
    const holder = (parsed(whole) ?? (isNaN(Number(index)) ? {} : [])) as Table;
    const convert = Object.hasOwn(CONVERSIONS, type) ? CONVERSIONS[type] : undefined;
    return JSON.stringify(Object.assign(holder, { [index]: convert ? convert(String(value)) : value }));
  };
  const change = (table: Table): Table => ({ ...table, [key]: index ? withMember(table[key], index) : value });
  variables.updateVariablesWith(change, scopeOf(global));
  return value;
}

/** Adds to a number, or appends to a list or a text. */
export function addToVariable(variable: Variable, value: unknown): unknown {
  const old = getVariable(variable);
  const list = parsed(old);
  if (Array.isArray(list)) return setVariable(variable, JSON.stringify([...(list as unknown[]), value]));
  const sum = Number(old) + Number(value);
  return setVariable(variable, isNaN(sum) ? String(old) + String(value) : sum);
}

export function deleteVariable({ key, global }: Variable): string {
  variables.deleteVariable([key], scopeOf(global));
  return '';
}

/** `SillyTavern.variables.local` or `.global`. */
export function variableFunctions(global: boolean): object {
  const named = (key: unknown, { index = '' }: { index?: string | number } = {}): Variable => ({
    key: String(key),
    index: String(index),
    global,
  });
  return {
    get: (key: unknown, options?: object) => getVariable(named(key, options)),
    set: (key: unknown, value: unknown, options?: { index?: string; as?: string }) =>
      setVariable(named(key, options), value, options?.as),
    add: (key: unknown, value: unknown) => addToVariable(named(key), value),
    inc: (key: unknown) => addToVariable(named(key), 1),
    dec: (key: unknown) => addToVariable(named(key), -1),
    del: (key: unknown) => deleteVariable(named(key)),
    has: (key: unknown) => Object.hasOwn(getVariables(scopeOf(global)), String(key)),
  };
}

function scopeOf(global = false): { type: string } {
  return { type: global ? 'global' : 'chat' };
}

/** Undefined for a text that is no JSON. */
function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return undefined;
  }
}
