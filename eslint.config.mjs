import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { files: ["prompt-cli/assets/preview/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["tests/preview/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
