import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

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
    // Code in an app's frame keeps the browser's own methods, to call them after replacing them.
    files: ['ember-extension/src/guest/**/*.ts'],
    rules: { '@typescript-eslint/unbound-method': 'off' },
  },
  {
    // These run in Node and hand functions to the page.
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { ...globals.node, ...globals.browser, SillyTavern: 'readonly', Ember: 'readonly' } },
  },
);
