//! A shopping cart's total, in cents.

/// The sum of the prices, less a discount in percent, rounded down.
///
/// ```
/// assert_eq!(cart::total(&[1000], 25), 750);
/// ```
pub fn total(prices: &[u64], discount: u64) -> u64 {
    prices.iter().sum::<u64>() * (100 - discount) / 100
}

#[cfg(test)]
mod tests {
    use super::total;

    #[test]
    fn adds_the_prices() {
        assert_eq!(total(&[250, 750], 0), 1000);
    }

    #[test]
    fn takes_off_the_discount() {
        assert_eq!(total(&[250, 750], 10), 900);
    }
}
