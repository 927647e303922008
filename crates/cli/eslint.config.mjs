import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["assets/preview/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/preview/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
