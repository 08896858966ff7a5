"""The ways in which the bank's systems spell the same value."""

import re
from decimal import Decimal


def system_name(name: str) -> str:
    """`Mosskite Bank, N.A.` as `MOSSKITE_BANK_NA`."""
    return re.sub(r"[ ,]+", "_", name.replace(".", "")).upper()


def decimal_comma(amount: Decimal) -> str:
    """1234.50 as `1.234,50`."""
    return f"{amount:,}".translate(str.maketrans(",.", ".,"))


def accounting(amount: Decimal) -> str:
    """-1234.50 as `(1,234.50)`."""
    return f"({-amount:,})" if amount < 0 else f"{amount:,}"


def without_trailing_zeros(amount: Decimal) -> str:
    """99.500 as `99.5`."""
    return f"{amount.normalize():f}"
