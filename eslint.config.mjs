import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const ONLY_HOST = 'Only host/ may use SillyTavern. Call a function of host/ instead.';
const ONLY_LISTED = "Add the name to host/api/modules.ts, and read it from that file's `host`.";
// SillyTavern's modules are those that are imported from the server's root.
const HOST_MODULES = { regex: '^/', message: ONLY_LISTED };
const IMPORT_CALL = { selector: 'ImportExpression[source.value=/^\\u002F/]', message: ONLY_LISTED };

export default defineConfig(
  globalIgnores([
    '.build/',
    '.cache/',
    '**/target/',
    '**/fixtures/',
    'fuzz/',
    'ember-extension/dist/',
    'ember-extension/libraries/',
    'ember-extension/src/generated/',
  ]),
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['ember-extension/src/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [HOST_MODULES] }],
      'no-restricted-syntax': ['error', IMPORT_CALL],
    },
  },
  {
    files: ['ember-extension/src/**/*.ts'],
    ignores: ['ember-extension/src/host/**', 'ember-extension/src/entry.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [HOST_MODULES, { regex: '/api/modules$', message: ONLY_HOST }] }],
      'no-restricted-globals': ['error', { name: 'SillyTavern', message: ONLY_HOST }],
      'no-restricted-syntax': [
        'error',
        IMPORT_CALL,
        { selector: 'MemberExpression[property.name="SillyTavern"]', message: ONLY_HOST },
      ],
    },
  },
  {
    // Code in an app's frame keeps the browser's own methods, to call them after replacing them.
    files: ['ember-extension/src/guest/**/*.ts'],
    // Its `SillyTavern` is an imitation.
    rules: {
      '@typescript-eslint/unbound-method': 'off',
      'no-restricted-globals': 'off',
      'no-restricted-syntax': 'off',
    },
  },
  {
    // These run in Node and hand functions to the page.
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { ...globals.node, ...globals.browser, SillyTavern: 'readonly', Ember: 'readonly' } },
  },
  {
    files: ['tests/**/*.test.mjs'],
    rules: {
      'no-restricted-imports': [
        'error',
        { name: 'node:test', message: "Import from '#test', which sets time limits." },
      ],
    },
  },
  {
    // A card's scripts, with the globals that they get in their frames.
    files: ['gallery/card/*.js'],
    languageOptions: {
      globals: Object.fromEntries(
        ['$', '_', 'z', 'Mvu', 'eventOn', 'getButtonEvent'].map((name) => [name, 'readonly']),
      ),
    },
  },
);
