import js from '@eslint/js';

// tsc knows the browser's names, and checks the page for any that is not defined.
export default [
  js.configs.recommended,
  { files: ['lab/**'], rules: { 'no-undef': 'off' } },
  {
    files: ['tests/**', '.make/**'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { console: 'writable', process: 'readonly' },
    },
  },
];
