// Asks the project's own jest which test files are related to each group of files. As the sequencer of
// `jest --listTests`, it is handed the suite's tests with the map of modules that jest has made.
const { readFileSync } = require("node:fs");

/** @typedef {{ path: string, context: object }} Test */

module.exports = class {
  /** @param {Test[]} tests */
  async sort(tests) {
    /** @type {{ changed: string[], opaque: string[] }} */
    const { changed, opaque } = JSON.parse(readFileSync(0, "utf8"));
    const { SearchSource } = /** @type {NodeJS.Module} */ (require.main).require("@jest/core");
    const sources = [...new Set(tests.map((it) => it.context))].map((it) => new SearchSource(it));
    const own = new Set(tests.map((it) => it.path));
    /** @type {string[][]} */
    const related = [];
    for (const group of [...changed.map((file) => [file]), opaque]) {
      const found = await Promise.all(sources.map((it) => it.findRelatedTestsFromPattern(group, false)));
      related.push(found.flatMap((it) => it.tests.map((/** @type {Test} */ test) => test.path)).filter((it) => own.has(it)));
    }
    return new Promise(() => process.stdout.write(`\n${JSON.stringify({ related })}\n`, () => process.exit(0)));
  }
};
