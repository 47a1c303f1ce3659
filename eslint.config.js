import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  {
    files: ["services/explorer/page/*.js"],
    languageOptions: { globals: globals.browser },
    // Nothing from a corpus may be read as markup.
    rules: { "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))] },
  },
  { files: ["examples/**/*.js"], languageOptions: { globals: globals.node } },
];
