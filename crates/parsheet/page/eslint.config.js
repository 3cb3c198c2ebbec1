import js from "@eslint/js";
import globals from "globals";

// Nothing may be written as markup, so that users' text stays text.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({ property }));

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "no-eval": "error", "no-restricted-properties": ["error", ...markup], "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["tests/*.js"], languageOptions: { globals: globals.node } },
];
