// Writes what `jest --json` would, to a file beside this one.
const { writeFileSync } = require("node:fs");
const { join } = require("node:path");

module.exports = (results) => {
  const testResults = results.testResults.map((file) => ({
    name: file.testFilePath,
    status: file.testExecError || file.numFailingTests > 0 ? "failed" : "passed",
    message: file.failureMessage ?? "",
    endTime: file.perfStats?.end,
    assertionResults: file.testResults.map(({ ancestorTitles, title, status, failureMessages, invocations }) => ({
      ancestorTitles,
      title,
      status,
      failureMessages,
      invocations,
    })),
  }));
  const { numTotalTests, numFailedTests, success, wasInterrupted, startTime } = results;
  const report = { numTotalTests, numFailedTests, success, wasInterrupted, startTime, testResults };
  writeFileSync(join(__dirname, "report.json"), JSON.stringify(report));
  return results;
};
