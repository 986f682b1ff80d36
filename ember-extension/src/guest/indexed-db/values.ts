// What IndexedDB can store, as JSON text and back.
//
// The text is a list. The first item is the value, and each later one is an object that the items
// refer to by position, so that shared and circular references survive. It is kept in chat files.

/** A primitive as JSON has it, `[position]` for an object, or `[type, text]` for another primitive. */
type Reference = string | number | boolean | null | [number] | ['undefined' | 'number' | 'bigint', string];
/** A type and its contents. */
type Item = [string, ...Reference[]];

const VIEW = /^(DataView|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;
const ERROR = /^(Eval|Range|Reference|Syntax|Type|URI)Error$/;

export async function encode(value: unknown): Promise<string> {
  const positions = new Map<object, number>();
  const refer = (part: unknown): Reference => {
    if (typeof part === 'object' && part !== null) {
      if (!positions.has(part)) positions.set(part, positions.size);
      return [positions.get(part) as number];
    }
    if (part === undefined) return ['undefined', ''];
    if (typeof part === 'bigint') return ['bigint', String(part)];
    if (Object.is(part, -0)) return ['number', '-0'];
    return typeof part === 'number' && !Number.isFinite(part) ? ['number', String(part)] : (part as Reference);
  };
  const list: (Reference | Item)[] = [refer(value)];
  // The map grows while it is walked.
  for (const object of positions.keys()) {
    const type = Object.prototype.toString.call(object).slice('[object '.length, -1);
    const contents = object instanceof Blob ? await blobContents(object) : contentsOf(object, type);
    list.push([type, ...contents.map(refer)]);
  }
  return JSON.stringify(list);
}

async function blobContents(blob: Blob): Promise<unknown[]> {
  const file = blob instanceof File ? [blob.name, blob.lastModified] : [];
  return [toBase64(new Uint8Array(await blob.arrayBuffer())), blob.type, ...file];
}

function contentsOf(object: object, type: string): unknown[] {
  if (type === 'Object') return Object.entries(object).flat();
  if (Array.isArray(object) || object instanceof Set) return [...(object as Iterable<unknown>)];
  if (object instanceof Map) return [...(object as Map<unknown, unknown>)].flat();
  if (object instanceof RegExp) return [object.source, object.flags];
  if (object instanceof ArrayBuffer) return [toBase64(new Uint8Array(object))];
  if (ArrayBuffer.isView(object))
    return [toBase64(new Uint8Array(object.buffer, object.byteOffset, object.byteLength))];
  if (type === 'Error') return [(object as Error).name, (object as Error).message];
  if (['Date', 'Boolean', 'Number', 'String', 'BigInt'].includes(type)) return [object.valueOf()];
  throw new DOMException(`A value of the type ${type} cannot be kept with the chat.`, 'DataCloneError');
}

export function decode(text: string): unknown {
  const [value, ...items] = JSON.parse(text) as [Reference, ...Item[]];
  const objects: unknown[] = [];
  const follow = (reference: Reference): unknown => {
    if (!Array.isArray(reference)) return reference;
    if (reference.length === 1) return objects[reference[0]];
    const [type, digits] = reference;
    return type === 'undefined' ? undefined : type === 'bigint' ? BigInt(digits) : Number(digits);
  };
  for (const [type, ...contents] of items) objects.push(create(type, contents.slice(0, 4).map(follow)));
  for (const [at, [type, ...contents]] of items.entries()) fill(objects[at], type, contents.map(follow));
  return follow(value);
}

/** A collection starts empty, since what it holds may not be there yet. */
function create(type: string, contents: unknown[]): unknown {
  const [first, second, name, lastModified] = contents as [string, string, string, number];
  const construct = (named: string, ...args: unknown[]): unknown =>
    Reflect.construct(Reflect.get(window, named) as new () => unknown, args);
  if (['Object', 'Array', 'Map', 'Set'].includes(type)) return construct(type);
  if (type === 'Date') return new Date(first);
  if (type === 'RegExp') return new RegExp(first, second);
  if (type === 'ArrayBuffer') return fromBase64(first);
  if (type === 'Blob') return new Blob([fromBase64(first)], { type: second });
  if (type === 'File') return new File([fromBase64(first)], name, { type: second, lastModified });
  if (type === 'Error') return construct(ERROR.test(first) ? first : type, second);
  return VIEW.test(type) ? construct(type, fromBase64(first)) : Object(first);
}

function fill(object: unknown, type: string, contents: unknown[]): void {
  for (const [at, value] of contents.entries()) {
    const key = contents[at - 1];
    if (Array.isArray(object)) object.push(value);
    else if (object instanceof Set) object.add(value);
    else if (at % 2 === 0) continue;
    else if (object instanceof Map) object.set(key, value);
    // Assigning to `__proto__` would not make a property.
    else if (type === 'Object')
      Object.defineProperty(object, key as string, { value, writable: true, enumerable: true, configurable: true });
  }
}

function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

function fromBase64(text: string): ArrayBuffer {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}
