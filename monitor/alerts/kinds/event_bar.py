"""The strength that an event needs for an alert, given how many alerts a week are wanted.

The constants were measured on real streams of 1 to 164 outlets.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

WEEK = timedelta(days=7)
USUAL_PER_WEEK = 6
# Events above a bar become rarer as this power of it.
RARITY = 2.4
# Under this strength an event is minor however quiet the week is.
LOWEST_USUAL_BAR = 2.9
# The guess from the scope's size has the weight of this many alerts.
PRIOR_ALERTS = 3
LOWEST_ADJUSTMENT, HIGHEST_ADJUSTMENT = 0.6, 2.0


class Begun(NamedTuple):
    """An earlier alert, and the adjustment that was in force then."""

    at: datetime
    adjustment: float


def bar_for(
    per_week: float, day_by_outlet: Collection[int], begun: Sequence[Begun], now: datetime
) -> tuple[float, float]:
    """The bar, and the adjustment in it. `day_by_outlet` counts the last day's headlines."""
    guess = _guess(day_by_outlet)
    usual = max(guess * _adjustment(per_week, sorted(begun), now), LOWEST_USUAL_BAR)
    return usual * (USUAL_PER_WEEK / per_week) ** (1 / RARITY), usual / guess


def _guess(day_by_outlet: Collection[int]) -> float:
    """The bar that gives the usual number of alerts in a scope of this size."""
    headlines = sum(day_by_outlet)
    # Outlets that publish little count as a part of one.
    outlets = headlines**2 / sum(count**2 for count in day_by_outlet)
    return max(float(0.75 * outlets**0.35 * headlines**0.25), LOWEST_USUAL_BAR)


def _adjustment(per_week: float, begun: Sequence[Begun], now: datetime) -> float:
    """What the guess must be multiplied by, to judge from how often alerts have come."""
    ends = [*(each.at for each in begun), now][1:]
    expected = sum(
        per_week * ((end - each.at) / WEEK) / each.adjustment**RARITY
        for each, end in zip(begun, ends, strict=True)
    )
    adjustment = float(((len(begun) + PRIOR_ALERTS) / (expected + PRIOR_ALERTS)) ** (1 / RARITY))
    return min(max(adjustment, LOWEST_ADJUSTMENT), HIGHEST_ADJUSTMENT)
