"""A shopping cart's total, in cents."""


def total(prices: list[int], discount: int = 0) -> int:
    """Return the sum of the prices, less a discount in percent, rounded down."""
    return sum(prices) * (100 - discount) // 100
