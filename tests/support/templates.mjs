// Collects the English templates of all that Ember says to a reader.

import fs from 'node:fs';
import path from 'node:path';

import ts from 'typescript';

import { root } from '../../scripts/lib/paths.mjs';

const RUST_TEMPLATE = /^\s*\/\/.*|\btext!\(\s*"((?:[^"\\]|\\[^])*)"/gm;
const TAGS = ['t', 'phrase'];

/** Each with `${0}`, `${1}` and so on. One that only joins its arguments is left out. */
export function templates() {
  const crates = fs.readdirSync(root).filter((name) => name.startsWith('ember-'));
  const found = crates.flatMap((crate) => {
    const folder = path.join(root, crate, 'src');
    return fs.readdirSync(folder, { recursive: true }).flatMap((file) => {
      const find = { '.rs': inRust, '.ts': inTypeScript }[path.extname(file)];
      return find?.(fs.readFileSync(path.join(folder, file), 'utf8')) ?? [];
    });
  });
  const worded = found.filter((pieces) => pieces.join('') !== '');
  return [...new Set(worded.map((pieces) => pieces.reduce((all, piece, at) => `${all}\${${at - 1}}${piece}`)))];
}

function inRust(source) {
  const literals = [...source.matchAll(RUST_TEMPLATE)].flatMap((match) => match[1] ?? []);
  return literals.map((literal) => JSON.parse(`"${literal.replace(/\\\r?\n\s*/g, '')}"`).split('{}'));
}

function inTypeScript(source) {
  const found = [];
  const visit = (node) => {
    if (ts.isTaggedTemplateExpression(node) && TAGS.includes(node.tag.text)) {
      const { head = node.template, templateSpans = [] } = node.template;
      found.push([head.text, ...templateSpans.map((span) => span.literal.text)]);
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest));
  return found;
}
