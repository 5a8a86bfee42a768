"use strict";

const { Recording, isArgument } = require("./recorder.cjs");

/**
 * @import { AggregatedResult, AssertionResult } from "@jest/test-result"
 * @import { Config } from "@jest/types"
 * @import { Results, Test } from "./recorder.cjs"
 */

/** Records each Jest run with greenlatch. Jest makes a new reporter for every run. */
class GreenlatchReporter {
  #config;
  /** @type {InstanceType<typeof Recording> | undefined} */
  #recording;
  /** @type {AggregatedResult | undefined} Jest keeps filling this in until the run is over. */
  #results;
  #isComplete = false;

  /** @param {Config.GlobalConfig} config */
  constructor(config) {
    this.#config = config;
  }

  /** @param {AggregatedResult} results */
  onRunStart(results) {
    this.#results = results;
    this.#recording = new Recording("jest");
    this.#recording.narrowing = hiddenNarrowing(this.#config);
    // Coverage thresholds and global teardown come after every reporter's last hook.
    if (this.#recording.isOpen) process.once("exit", this.#finish);
  }

  onRunComplete() {
    this.#isComplete = true;
  }

  /** Jest asks this once all reporters are done, just before it settles `success`. */
  getLastError() {
    if (this.#config.watch || this.#config.watchAll) setImmediate(this.#finish, 0);
  }

  /** @param {number} code */
  #finish = (code) => {
    process.off("exit", this.#finish);
    const [recording, results] = [this.#recording, this.#results];
    if (!recording?.isOpen || !results) return;
    /** @type {Results["errors"]} */
    const errors = results.testResults
      .filter((file) => file.testExecError || (file.failureMessage && file.numFailingTests === 0))
      .map((file) => ({
        name: recording.moduleId(file.testFilePath),
        message: file.failureMessage || file.testExecError?.message || "",
      }));
    if (results.runExecError) errors.push({ name: "jest", message: results.runExecError.message });
    const modules = results.testResults.map((file) => ({
      file: file.testFilePath,
      tests: file.testResults.map(toTest),
    }));
    const interrupted = !this.#isComplete || results.wasInterrupted || modules.length < results.numTotalTestSuites;
    const exitCode = Number(code) || (results.success ? 0 : this.#config.testFailureExitCode || 1);
    recording.finish({ modules, errors, interrupted }, exitCode);
  };
}

/**
 * @param {AssertionResult} test
 * @returns {Test}
 */
function toTest({ title, fullName, status, failureMessages, invocations }) {
  return {
    name: title,
    fullName,
    state: status === "passed" || status === "failed" ? status : "skipped",
    errors: failureMessages.map((message) => ({ message })),
    flaky: status === "passed" && (invocations ?? 1) > 1,
  };
}

/**
 * What narrows the run without being on the command line: a key in watch mode, a config, an IDE.
 * @param {Config.GlobalConfig & { testPathPattern?: string }} config Jest 29 has a single pattern.
 */
function hiddenNarrowing(config) {
  const name = config.testNamePattern;
  const paths = config.testPathPatterns?.patterns ?? config.testPathPattern?.split("|") ?? [];
  if (config.onlyChanged) return "only the tests of changed files ran";
  if (config.onlyFailures) return "only the failed tests ran";
  if (config.shard) return "one shard ran";
  if (config.filter && !config.skipFilter) return "a filter module chose the files";
  if (name && !isArgument(name, ["-t", "--testNamePattern"])) return `the name pattern ${name}`;
  const hidden = paths.find((pattern) => pattern && !isArgument(pattern));
  return hidden && `the path pattern ${hidden}`;
}

module.exports = GreenlatchReporter;
