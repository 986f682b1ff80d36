import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from '#test';

import { findCycles } from '../scripts/lib/cycles.mjs';
import { rustImports } from '../scripts/lib/rust-imports.mjs';
import { typescriptImports } from '../scripts/lib/typescript-imports.mjs';

function cyclesIn(files, importsOf) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-cycles-'));
  try {
    for (const [name, source] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), source);
    }
    return findCycles(importsOf(folder)).map((cycle) => cycle.map((file) => path.basename(file)).join(' '));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

test('a circle of TypeScript files is found through folders, re-exports and types', () => {
  const files = { 'a.ts': `import './b';`, 'b/index.ts': `export * from '../c';`, 'c.ts': `// import './a';` };
  assert.deepEqual(cyclesIn(files, typescriptImports), []);
  const closed = { ...files, 'c.ts': `import type { A } from './a';` };
  assert.deepEqual(cyclesIn(closed, typescriptImports), ['a.ts index.ts c.ts a.ts']);
});

test('a circle of Rust files is found by whatever path an item is named', () => {
  const crate = (inB) => ({
    'lib.rs': 'mod a; mod b; pub use a::{A, Other as Renamed}; pub use b::*; pub struct Top;',
    'a/mod.rs': 'use crate::{B, Top}; pub struct A(B); pub trait Other {} pub fn a() {}',
    'b.rs': `pub struct B; ${inB}`,
  });
  const cycles = (inB) => cyclesIn(crate(inB), (folder) => rustImports(path.join(folder, 'lib.rs')));
  for (const source of [
    'use crate::A;',
    'use super::{a::{self, Other as _}};',
    'use crate::a; fn f() { a::a() }',
    'use crate::a::*; fn f(_: A) {}',
    `fn f<'a>(_: &'a str) { m!('"', crate::Renamed::new(), "") }`,
    'mod inner { fn f(_: super::super::A) {} }',
  ]) {
    assert.deepEqual(cycles(source), ['mod.rs b.rs mod.rs'], source);
  }
  for (const source of [
    'use crate::Top;',
    'use other::A; fn f(_: A) {}',
    '/// [`crate::A`]\nconst TEXT: &str = r#"" crate::A"#;',
    'mod tests { use super::*; fn f(_: B) {} }',
  ]) {
    assert.deepEqual(cycles(source), [], source);
  }
});
