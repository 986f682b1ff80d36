// Which file of a Rust crate names items of which.
//
// A path counts for the file that defines its item, so `mod` and `pub use` lines alone tie
// nothing together. Only paths are read: calling a method that another file adds to a type
// is not seen.

import fs from 'node:fs';
import path from 'node:path';

/** Comments, raw strings, strings and characters, and then the tokens that are kept. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|[bc]?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|(::|\.\.|\w+|\S)/gu;
const DEFINITION = /^(struct|enum|union|trait|type|fn|const|static)$/;

/** Maps each file of the crate that starts at `rootFile` to the files whose items it names. */
export function rustImports(rootFile) {
  const modules = [];
  readModule({ file: rootFile, folder: path.dirname(rootFile) }, tokensOf(rootFile), modules);
  const imports = new Map(modules.map(({ file }) => [file, new Set()]));
  for (const module of modules) {
    for (const segments of module.paths) {
      const target = resolve(module, segments);
      if (target && !target.isModule) imports.get(module.file).add(target.module.file);
    }
  }
  return imports;
}

function tokensOf(file) {
  return [...fs.readFileSync(file, 'utf8').matchAll(TOKEN)].flatMap((match) => match[2] ?? []).values();
}

/** Reads `tokens` up to the brace that closes the module. */
function readModule(place, tokens, modules) {
  const module = { ...place, children: new Map(), aliases: new Map(), globs: [], defined: new Set(), paths: [] };
  modules.push(module);
  let [depth, isPublic, previous, current] = [0, false, '', []];
  for (const token of tokens) {
    if (token === '}' && depth-- === 0) break;
    if (token === '{') depth++;
    if (token === 'use' && previous !== '+') readUse(module, tokens, isPublic);
    else if (previous === 'mod') readChild(module, token, tokens, modules);
    else if (DEFINITION.test(previous)) module.defined.add(token);
    else if (previous === '::' && /^\w/.test(token)) current.push(token);
    else if (previous !== '.' && /^\w/.test(token)) module.paths.push((current = [token]));
    isPublic = token === 'pub' || (isPublic && /^([()]|crate|super)$/.test(token));
    previous = token;
  }
  return module;
}

function readChild(parent, name, tokens, modules) {
  const folder = path.join(parent.folder, name);
  const isInline = tokens.next().value === '{';
  const file = isInline ? parent.file : [`${folder}.rs`, path.join(folder, 'mod.rs')].find(fs.existsSync);
  if (file)
    parent.children.set(name, readModule({ file, folder, parent }, isInline ? tokens : tokensOf(file), modules));
}

function readUse(module, tokens, isPublic) {
  const prefixes = [[]];
  let segments = [];
  let alias;
  for (const token of tokens) {
    if (token === 'as') alias = tokens.next().value;
    else if (token === '{') prefixes.push([...prefixes.at(-1), ...segments.splice(0)]);
    else if (/^[,;}]$/.test(token)) {
      const whole = [...prefixes.at(-1), ...segments].filter((segment, at) => at === 0 || segment !== 'self');
      if (segments.at(-1) === '*') module.globs.push(whole.slice(0, -1));
      else if (segments.length > 0) module.aliases.set(alias ?? whole.at(-1), whole);
      // A trait is imported for its methods, and never named again.
      if (segments.length > 0 && !isPublic) module.paths.push(whole);
      [segments, alias] = [[], undefined];
      if (token === '}') prefixes.pop();
      if (token === ';') return;
    } else if (token !== '::') segments.push(token);
  }
}

/** `{module, isModule}`: the module that a path names, or the one that defines its item. Undefined for another crate's. */
function resolve(from, segments, asked = new Set()) {
  let found = { module: from, isModule: true };
  for (const [at, name] of segments.entries()) {
    if (found?.isModule) found = lookUp(found.module, name, at === segments.length - 1, asked);
  }
  return found;
}

function lookUp(module, name, isLast, asked) {
  const named = (module) => module && { module, isModule: true };
  if (name === 'self') return named(module);
  if (name === 'super') return named(module.parent);
  if (name === 'crate') return module.parent ? lookUp(module.parent, name, isLast, asked) : named(module);
  // A function may share its name with a module.
  if (module.children.has(name) && !isLast) return named(module.children.get(name));
  if (module.defined.has(name)) return { module, isModule: false };

  const question = `${module.folder} ${name}`;
  if (asked.has(question)) return undefined;
  const routes = module.aliases.has(name) ? [module.aliases.get(name)] : module.globs.map((glob) => [...glob, name]);
  for (const route of routes) {
    const found = resolve(module, isLast ? route : [...route, 'self'], new Set(asked).add(question));
    if (found) return found;
  }
  return named(module.children.get(name));
}
