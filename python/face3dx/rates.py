"""False-match rates, as users give them and read them."""

from numbers import Real
from typing import Any

from face3dx.errors import InputError

DEFAULT_RATE = 0.01


def as_rate(rate: Any) -> float:
    if not isinstance(rate, Real) or rate <= 0 or not rate <= 0.5:
        raise InputError(
            f"the false-match rate must be above 0 and at most 0.5, as 0.01 is 1%; not {rate!r}"
        )
    return float(rate)


def percent(rate: float) -> str:
    return f"{100 * rate:.2g}%" if rate < 1 else "none"


def too_few(rate: float, lowest: float) -> str:
    looser = f", or set the rate to {percent(1.05 * lowest)} or more" if lowest < 0.2 else ""
    return (
        f"There are too few people to hold false matches to {percent(rate)}, which takes"
        f" {3 / rate:,.0f} pairs of them."
        f" Enrol more, or train a model on more from this sensor{looser}."
    )
