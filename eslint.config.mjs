// SPDX-License-Identifier: LGPL-2.1-or-later

import js from '@eslint/js';
import globals from 'globals';

// Scripts for Node end in .mjs, and those for GJS in .js.
const gjsGlobals = [
  'ARGV', 'TextDecoder', 'TextEncoder', 'clearInterval', 'clearTimeout', 'console', 'imports',
  'log', 'logError', 'print', 'printerr', 'setInterval', 'setTimeout',
];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  {
    files: ['**/*.js'],
    languageOptions: { globals: Object.fromEntries(gjsGlobals.map((name) => [name, 'readonly'])) },
  },
];
