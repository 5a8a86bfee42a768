// Asks the project's own vitest which test files are related to each group of files. It is run
// with `--eval` in the project's folder, from where `vitest/node` is then found.
import { readFileSync } from "node:fs";

/** @type {{ words: string[], groups: string[][] }} */
const { words, groups } = JSON.parse(readFileSync(0, "utf8"));
const { createVitest, parseCLI } = await import("vitest/node");
const { filter, options } = parseCLI(["vitest", ...words]);
const vitest = await createVitest("test", { ...options, watch: false });
const related = [];
for (const group of groups) {
  vitest.config.related = group;
  const tests = await vitest.getRelevantTestSpecifications(filter);
  related.push(tests.map((test) => test.moduleId));
}
await vitest.close();
process.stdout.write(`\n${JSON.stringify(related)}\n`, () => process.exit(0));
