import { expect, test } from "bun:test";

import { total } from "./cart.js";

test("adds the prices", () => {
  expect(total([250, 750])).toBe(1000);
});

test("takes off the discount", () => {
  expect(total([250, 750], 10)).toBe(900);
});
