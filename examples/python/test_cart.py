from cart import total


def test_adds_the_prices() -> None:
    assert total([250, 750]) == 1000


def test_takes_off_the_discount() -> None:
    assert total([250, 750], discount=10) == 900
