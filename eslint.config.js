const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["**/target/", "**/corpus/", "**/samples/", "**/payloads/", ".tools/", "dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["examples/jest/*.test.js"], languageOptions: { globals: globals.jest } },
];
