/** Records each Jest run with greenlatch. List `"greenlatch-jest"` under `reporters`. */
declare class GreenlatchReporter {
  constructor(globalConfig: object);
  onRunStart(results: object): void;
  onRunComplete(): void;
  getLastError(): void;
}

export = GreenlatchReporter;
