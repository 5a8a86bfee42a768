/**
 * What is left of the prices in cents after a discount in percent, rounded down.
 * @param {number[]} prices
 */
export const total = (prices, discount = 0) =>
  Math.floor((prices.reduce((sum, price) => sum + price, 0) * (100 - discount)) / 100);
