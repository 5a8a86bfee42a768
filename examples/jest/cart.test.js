const { total } = require("./cart");

test("adds the prices", () => {
  expect(total([250, 750])).toBe(1000);
});

test("takes off the discount", () => {
  expect(total([250, 750], 10)).toBe(900);
});
