// Asks the project's own vitest which test files are related to each group of files, and which files
// run for all of them. `answerAlone` starts a vitest for that. As a reporter, this module asks the one
// that is about to run tests, and has it run only those.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";

/** @typedef {import("vitest/node").TestProject} Project */
/** @typedef {import("vitest/node").TestSpecification} Test */
/** @typedef {import("vitest/node").Vitest} Vitest */
/**
 * @typedef {object} Question
 * @property {string[]} words vitest's arguments
 * @property {string[]} changed
 * @property {string[]} opaque the files that may lead to any code
 * @property {string[]} runUnseen those of them that do so for all tests, if they are set-up files
 * @property {[string, string][]} named files, each with a name that it imports by way of a constant
 */

/** The settings that can name code which runs for every test. */
const SET_UP = [
  "setupFiles",
  "globalSetup",
  "snapshotSerializers",
  "snapshotEnvironment",
  "environment",
  "runner",
  "diff",
  "pool",
  "poolOptions",
  "execArgv",
];
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cjs", "/index.ts", "/index.js"];

/** @param {string} path */
function isOwnFile(path) {
  try {
    return !path.includes("/node_modules/") && statSync(path).isFile();
  } catch {
    return false;
  }
}

/** @type {(value: unknown) => string[]} */
function texts(value) {
  if (typeof value === "string") return [value, ...value.split("=").slice(1)];
  return value && typeof value === "object" ? Object.values(value).flatMap(texts) : [];
}

/**
 * The set-up files, and all that they import.
 * @param {Project} project
 */
async function setUpFiles({ config, vite }) {
  const named = texts(Object.entries(config).filter(([key]) => SET_UP.includes(key)).map(([, it]) => it));
  const files = named.flatMap((name) => ENDINGS.map((end) => resolve(config.root, name + end)));
  const found = new Set(files.filter(isOwnFile));
  for (const file of found) {
    const code = await (vite.environments?.ssr?.transformRequest(file) ?? vite.transformRequest(file, { ssr: true }));
    for (const url of [...(code?.deps ?? []), ...(code?.dynamicDeps ?? [])]) {
      const path = url.replace(/\?.*/, "");
      const places = [join(config.root, path), path.replace(/^\/@fs(\/(?=\w:))?/, "")];
      for (const place of places.filter(isOwnFile)) found.add(place);
    }
  }
  return [...found];
}

/**
 * Whether a name may stand for the project's code, as by an alias.
 * @param {Project} project
 * @param {[string, string]} named
 */
async function leadsInside({ vite }, [file, name]) {
  const found = await vite.pluginContainer.resolveId(name, file, { ssr: true });
  return !!found && !found.id.includes("/node_modules/") && (!found.external || isAbsolute(found.id));
}

/**
 * vitest's own finder of tests, which is no part of its public interface.
 * @param {Vitest} vitest
 * @returns {any}
 */
function finderOf(vitest) {
  return Reflect.get(vitest, "specifications") ?? {};
}

/**
 * Spares vitest a new walk through all imports for each group.
 * @param {Vitest} vitest
 */
function rememberImports(vitest) {
  const [finder, known] = [finderOf(vitest), new Map()];
  const walk = finder.getTestDependencies?.bind(finder);
  finder.getTestDependencies = (/** @type {Test} */ test) => {
    const key = `${vitest.projects.indexOf(test.project)} ${test.moduleId}`;
    if (!known.has(key)) known.set(key, walk(test));
    return known.get(key);
  };
}

/**
 * `related` has the tests for each changed file, and then those for the opaque ones.
 * @param {Vitest} vitest
 * @param {Question} question
 * @param {() => Promise<Test[]>} relevantTests
 */
async function answer(vitest, { changed, opaque, named }, relevantTests) {
  rememberImports(vitest);
  const projects = [...new Set([vitest.getRootProject(), ...vitest.projects])];
  const configs = projects.flatMap(({ vite }) => vite.config.configFileDependencies);
  const setUp = (await Promise.all(projects.map(setUpFiles))).flat();
  const inside = [];
  for (const one of named) {
    const leads = await Promise.all(projects.map((it) => leadsInside(it, one).catch(() => true)));
    if (leads.includes(true)) inside.push(one[0]);
  }
  const related = [];
  for (const group of [...changed.map((file) => [file]), [...opaque, ...inside]]) {
    vitest.config.related = group.map((file) => (process.platform === "win32" ? file.replaceAll("\\", "/") : file));
    related.push(await relevantTests());
  }
  return { related, configs, setUp, inside };
}

/** @param {Awaited<ReturnType<typeof answer>>} found */
function asJson(found) {
  return JSON.stringify({ ...found, related: found.related.map((tests) => tests.map((it) => it.moduleId)) });
}

/**
 * It is run with `--eval` in the project's folder, from where `vitest/node` is then found.
 * @param {typeof import("vitest/node")} api
 */
export async function answerAlone({ createVitest, parseCLI }) {
  /** @type {Question} */
  const question = JSON.parse(readFileSync(0, "utf8"));
  const { filter, options } = parseCLI(["vitest", ...question.words]);
  const vitest = await createVitest("test", { ...options, watch: false });
  const found = await answer(vitest, question, () => vitest.getRelevantTestSpecifications(filter));
  await vitest.close();
  process.stdout.write(`\n${asJson(found)}\n`, () => process.exit(0));
}

/** What it picks proves nothing: the answer that it leaves decides what else has to run. */
export default class Picker {
  /** @param {Vitest} vitest */
  onInit(vitest) {
    const [finder, here] = [finderOf(vitest), (/** @type {string} */ name) => new URL(name, import.meta.url)];
    const relevantTests = finder.getRelevantTestSpecifications?.bind(finder);
    finder.getRelevantTestSpecifications = async (/** @type {string[]} */ filter) => {
      /** @type {Question} */
      const question = JSON.parse(readFileSync(here("question.json"), "utf8"));
      const found = await answer(vitest, question, () => relevantTests(filter)).catch(() => null);
      if (!found) return [];
      // A retry has a filter of its own, so only the first answer is the suite's.
      if (!statSync(here("answer.json"), { throwIfNoEntry: false })) writeFileSync(here("answer.json"), asJson(found));
      const shared = [...found.configs, ...found.setUp];
      const needsAll = question.changed.some((file, at) => shared.includes(file) || !found.related[at].length);
      if (needsAll || question.runUnseen.some((file) => found.setUp.includes(file))) return [];
      const each = found.related.flat().map((it) => [`${vitest.projects.indexOf(it.project)} ${it.pool} ${it.moduleId}`, it]);
      return [...new Map(/** @type {[string, Test][]} */ (each)).values()];
    };
  }
}
