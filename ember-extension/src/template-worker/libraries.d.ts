// The catalog's copies of the libraries that templates have, as far as the worker uses them itself.

declare module 'ember:library/lodash' {
  type Path = string | string[];
  const lodash: {
    clone<Value>(value: Value): Value;
    cloneDeep<Value>(value: Value): Value;
    escapeRegExp(text: string): string;
    get(holder: unknown, path: Path): unknown;
    has(holder: unknown, path: Path): boolean;
    isObject(value: unknown): value is object;
    isPlainObject(value: unknown): value is Record<string, unknown>;
    mergeWith(target: unknown, source: unknown, choose: (old: unknown, fresh: unknown) => unknown): unknown;
    omit(holder: object, keys: string[][]): object;
    set(holder: object, path: Path, value: unknown): unknown;
    setWith<Holder>(holder: Holder, path: Path, value: unknown, enter: (part: unknown) => unknown): Holder;
    toPath(path: unknown): string[];
    unset(holder: object, path: Path): boolean;
  };
  export default lodash;
}

declare module 'ember:library/yaml' {
  export function parse(text: string): unknown;
}
