// CommonJS, because only `require` follows the NODE_PATH by which scripts/test finds its tools.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  {
    files: ["server/playground/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' data reaches the page, so it goes in as text only.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
