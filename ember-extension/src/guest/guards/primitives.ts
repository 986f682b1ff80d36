// Built-ins as they were before the author's code ran.
//
// That code can replace anything on any prototype. So when a guard runs, it calls only what was
// taken here: no `text.replace`, no `native.call`, no spread, no `for…of`, and no array index
// that may be past the end. Each of those would let the app lie to the guard, or hand it the
// unguarded function.

const { apply } = Reflect;

type Native = (this: unknown, ...args: unknown[]) => unknown;

/** A method as a function whose first argument is `this`. */
export function uncurry<This, Args extends unknown[], Result>(
  method: (this: This, ...args: Args) => Result,
): (self: This, ...args: Args) => Result {
  return (self, ...args) => apply(method, self, args);
}

export function getterOf<Owner extends object, Name extends keyof Owner>(owner: Owner, name: Name) {
  return uncurry(Object.getOwnPropertyDescriptor(owner, name)?.get as (this: Owner) => Owner[Name]);
}

const bind = uncurry(Function.prototype.bind as (this: Native, ...args: unknown[]) => Native);
export const exec = uncurry(RegExp.prototype.exec);
export const slice = uncurry(String.prototype.slice);
export const lowerCase = uncurry(String.prototype.toLowerCase);
export const localName = getterOf(Element.prototype, 'localName');
export const namespaceOf = getterOf(Element.prototype, 'namespaceURI');
export const lengthOf = getterOf(NodeList.prototype, 'length');
export const remove = uncurry(Element.prototype.remove);

export const HTML_NAMESPACE = 'http://www.w3.org/1999/xhtml';

/** Converts once. An object could give the guard one string and the browser another. */
export const text = (value: unknown): string => `${value as string}`;

/** Calls the replaced function. */
export type Original<This> = (self: This, ...args: unknown[]) => unknown;

/** Replaces a method, if this browser has it. */
export function replaceMethod<This extends object>(
  owner: This,
  name: string,
  replacement: (original: Original<This>, self: This, ...args: never[]) => unknown,
): void {
  const native = Reflect.get(owner, name) as Native | undefined;
  if (!native) return;
  const original = uncurry(native);
  const method = function (this: This, ...args: unknown[]): unknown {
    return apply(bind(replacement as Native, undefined, original, this), undefined, args);
  };
  Object.defineProperties(method, { name: { value: name }, length: { value: native.length } });
  Reflect.set(owner, name, method);
}

/** Replaces either half of a property, if this browser has it. */
export function replaceAccessor<This extends object>(
  owner: This,
  name: string,
  {
    get,
    set,
  }: {
    get?: (original: Original<This>, self: This) => unknown;
    set?: (original: Original<This>, self: This, value: unknown) => unknown;
  },
): void {
  const native = Object.getOwnPropertyDescriptor(owner, name);
  if (!native) return;
  const read = uncurry(native.get as Native);
  const write = uncurry(native.set as Native);
  if (get) {
    native.get = function (this: This) {
      return get(read, this);
    };
  }
  if (set) {
    native.set = function (this: This, value: unknown) {
      set(write, this, value);
    };
  }
  Object.defineProperty(owner, name, native);
}
