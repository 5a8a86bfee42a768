import type { Reporter, Vitest } from "vitest/node";

/** Records each Vitest run with greenlatch. List `"greenlatch-vitest"` under `test.reporters`. */
export default class GreenlatchReporter implements Reporter {
  onInit(vitest: Vitest): void;
}
