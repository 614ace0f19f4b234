const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's names, and reports any that is undefined.
      "no-undef": "off",
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-lines-per-function": ["error", 70],
      // Names from scenario files must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
