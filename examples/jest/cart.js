/**
 * The sum of the prices in cents, less a discount in percent, rounded down.
 * @param {number[]} prices
 */
function total(prices, discount = 0) {
  const sum = prices.reduce((sum, price) => sum + price, 0);
  return Math.floor((sum * (100 - discount)) / 100);
}

module.exports = { total };
