// The card's own regex scripts, to read and to apply to a text. The user's are not in the frame.

import { boot } from '../channel';
import { describeRegex, isThisCard, storedRegexes } from './character';
import { withMacros } from './snapshot';

interface Regex {
  enabled: boolean;
  find_regex?: string;
  replace_string?: string;
  trim_strings: string[];
  source: Record<string, boolean>;
  destination: Record<string, boolean>;
  min_depth: number | null;
  max_depth: number | null;
}

/** Older cards give `scope` and `enable_state`, or nothing. */
interface Option {
  type?: string;
  name?: string;
  scope?: string;
  enable_state?: string;
}

let regexes: Regex[] | undefined;

export const regexFunctions = {
  isCharacterTavernRegexesEnabled: () => boot.card?.hasRegexOn ?? false,
  getTavernRegexes({ scope = 'all', type = scope, name, enable_state: state = 'all' }: Option = {}) {
    const own = ['all', 'character'].includes(type) && isThisCard(name) ? storedRegexes().map(describeRegex) : [];
    return own.filter(({ enabled }) => state === 'all' || enabled === (state === 'enabled'));
  },
  formatAsTavernRegexedString,
};

export function formatAsTavernRegexedString(
  text: unknown,
  source: string,
  destination: string,
  { depth }: { depth?: number } = {},
): string {
  const isInReach = ({ min_depth: min, max_depth: max }: Regex): boolean =>
    depth === undefined || (depth >= (min ?? 0) && (max === null || max < 0 || depth <= max));
  regexes ??= storedRegexes().map(describeRegex) as unknown as Regex[];
  const due = regexes.filter((it) => it.enabled && it.source[source] && it.destination[destination] && isInReach(it));
  return withMacros(due.reduce(applied, String(text)));
}

/** `/pattern/flags` or a bare pattern. Null if it is not valid. */
export function parseRegexFromString(written: string): RegExp | null {
  const [, pattern = written, flags] = /^\/(.+)\/([a-z]*)$/s.exec(written) ?? [];
  try {
    return new RegExp(pattern, flags);
  } catch {
    return null;
  }
}

function applied(text: string, { find_regex: find, replace_string: template = '', trim_strings: trim }: Regex): string {
  const pattern = find && parseRegexFromString(find);
  if (!pattern) return text;
  return text.replace(pattern, (...found: unknown[]) =>
    template.replace(/\{\{match\}\}|\$(\d+)|\$<([^>]+)>/gi, (_, number: string = '0', name?: string) => {
      const part: unknown = name ? Reflect.get(Object(found.at(-1)) as object, name) : found[Number(number)];
      return typeof part === 'string' ? trim.reduce((rest, each) => rest.replaceAll(withMacros(each), ''), part) : '';
    }),
  );
}
