import { existsSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * @import { SerializedError, TestCase, TestModule, TestSpecification, Vitest } from "vitest/node"
 * @import { Results, Test } from "../jest/recorder.cjs"
 * @typedef {{ recording: InstanceType<typeof Recording>, results: Results, waiting: Set<string> }} Run
 */

// The package holds its own copy; a checkout has only the original.
const isPacked = existsSync(new URL("recorder.cjs", import.meta.url));
/** @type {typeof import("../jest/recorder.cjs")} */
const { Recording, isArgument } = createRequire(import.meta.url)(`${isPacked ? "." : "../jest"}/recorder.cjs`);

/** Records each Vitest run with greenlatch. */
export default class GreenlatchReporter {
  /** @type {Vitest | undefined} */
  #vitest;
  /** @type {Run[]} Oldest first: Vitest can announce a run before the last one has ended. */
  #running = [];
  /** @type {{ run: Run, failed: boolean } | undefined} Ended, and waiting for coverage or the exit. */
  #ended;
  /** @type {typeof process.exitCode} */
  #earlierExitCode;
  #isRerun = false;

  /** @param {Vitest} vitest */
  onInit(vitest) {
    this.#vitest = vitest;
  }

  /** @param {readonly TestSpecification[]} specifications */
  async onTestRunStart(specifications) {
    this.#settle();
    const vitest = this.#vitest;
    // Merged reports come from earlier runs, of code that nobody here has seen.
    if (!vitest || vitest.config.mergeReports) return;
    const recording = new Recording("vitest");
    const results = { modules: [], errors: [], interrupted: true };
    const waiting = new Set(vitest.config.shard ? [] : specifications.map(({ moduleId }) => moduleId));
    this.#running.push({ recording, results, waiting });
    if (!recording.isOpen) return;
    process.off("exit", this.#onExit).once("exit", this.#onExit);
    recording.narrowing = await hiddenNarrowing(vitest, specifications, this.#isRerun);
    this.#isRerun = true;
  }

  /** @param {TestModule} module */
  onTestModuleQueued({ moduleId }) {
    this.#running[0]?.waiting.delete(moduleId);
  }

  /**
   * @param {readonly TestModule[]} modules
   * @param {readonly SerializedError[]} unhandled
   * @param {string} reason
   */
  onTestRunEnd(modules, unhandled, reason) {
    const [run, config] = [this.#running.shift(), this.#vitest?.config];
    if (!run?.recording.isOpen || !config) return;
    const errors = modules.flatMap((module) =>
      [module, ...module.children.allSuites()]
        .flatMap((suite) => suite.errors())
        .map((error) => ({ name: run.recording.moduleId(module.moduleId), message: messageOf(error) })),
    );
    if (!config.dangerouslyIgnoreUnhandledErrors) {
      errors.push(...unhandled.map((error) => ({ name: error?.name || "Error", message: messageOf(error) })));
    }
    const isUnfinished = (/** @type {TestModule} */ module) => ["queued", "pending"].includes(module.state());
    run.results = {
      modules: modules.map(({ moduleId, children }) => ({ file: moduleId, tests: [...children.allTests()].map(toTest) })),
      errors,
      interrupted: reason === "interrupted" || run.waiting.size > 0 || modules.some(isUnfinished),
    };
    this.#ended = { run, failed: reason !== "passed" || errors.length > 0 };
    if (config.watch) {
      // A missed coverage threshold shows only in the exit code, which an earlier run may have set.
      [this.#earlierExitCode, process.exitCode] = [process.exitCode, undefined];
      if (!config.coverage.enabled || this.#ended.failed) this.#settle();
    }
  }

  onFinishedReportCoverage() {
    if (this.#vitest?.config.watch) this.#settle();
  }

  #settle(exitCode = Number(process.exitCode ?? 0)) {
    if (!this.#ended) return;
    const { run, failed } = this.#ended;
    this.#ended = undefined;
    run.recording.finish(run.results, exitCode || Number(failed));
    process.exitCode ??= this.#earlierExitCode;
  }

  /** @param {number} code */
  #onExit = (code) => {
    this.#settle(Number(code));
    for (const { recording, results } of this.#running) recording.finish(results, Number(code));
  };
}

/**
 * @param {TestCase} test
 * @returns {Test}
 */
function toTest(test) {
  const { state, errors = [] } = test.result();
  return {
    name: test.name,
    fullName: test.fullName,
    state: state === "pending" ? "skipped" : state,
    errors: state === "failed" ? errors.map((error) => ({ message: messageOf(error) })) : [],
    flaky: test.diagnostic()?.flaky ?? false,
  };
}

/**
 * Anything can be thrown or rejected with.
 * @param {{ message?: unknown } | undefined} error
 */
function messageOf(error) {
  return typeof error?.message === "string" ? error.message : "an error with no message";
}

/**
 * What narrows the run without being on the command line: a rerun in watch mode, a config, an IDE.
 * @param {Vitest} vitest
 * @param {readonly TestSpecification[]} specifications
 * @param {boolean} isRerun
 */
async function hiddenNarrowing(vitest, specifications, isRerun) {
  const { config } = vitest;
  const name = (vitest.getGlobalTestNamePattern?.() ?? config.testNamePattern)?.source;
  if (name && !isArgument(name, ["-t", "--testNamePattern"])) return `the name pattern ${name}`;
  if (config.shard) return "one shard ran";
  if (config.tagsFilter?.some((tags) => !isArgument(tags))) return "a filter by tags";
  if ([config.project ?? []].flat().some((project) => !isArgument(project))) return "some projects ran";
  const selects = (/** @type {TestSpecification} */ file) =>
    file.testLines?.length || file.testIds?.length || file.testNamePattern || file.testTagsFilter?.length;
  if (specifications.some(selects)) return "single tests were selected";
  // The binary judges the first run's file filters, which may be those of the suite's own command.
  const { filenamePattern = [] } = /** @type {{ filenamePattern?: string[] }} */ (vitest);
  const filters = isRerun ? [] : filenamePattern.filter((filter) => isArgument(filter));
  const all = await vitest.globTestSpecifications(filters);
  return specifications.length < all.length ? `${specifications.length} of ${all.length} test files ran` : undefined;
}
