// Lint rules for all JavaScript in the repository. ESLint runs from the repository's root.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "*.Rcheck/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 100 }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["inst/viewer/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names and sources must stay text. Use element().",
        })),
      ],
    },
  },
  {
    // Tests run in Node and pass functions to the browser.
    ignores: ["inst/viewer/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
