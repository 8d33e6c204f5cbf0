"""The strength that an event needs for an alert, given how many alerts a week are wanted.

The constants were measured on real streams of 1 to 164 outlets.
"""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.core.clock import DAY
from monitor.core.share import Counted
from monitor.events.importance import gravity_of

WEEK = timedelta(days=7)
USUAL_PER_WEEK = 6
BAR_TO_ROOT_OF_GRAVITY = 0.72
SHORTEST_SAMPLE = timedelta(hours=8)
# Events above a bar become rarer as this power of it.
RARITY = 2.4
# Under this strength an event is minor however quiet the week is.
LOWEST_USUAL_BAR = 2.5
# What was known before the oldest remembered alert has the weight of this many alerts.
PRIOR_ALERTS = 3
LOWEST_ADJUSTMENT, HIGHEST_ADJUSTMENT = 0.4, 2.5
# A silence in which more alerts than this were due is likelier to be downtime than a high bar.
MOST_DUE_IN_A_SILENCE = 5


class Begun(NamedTuple):
    """An earlier alert, and the adjustment that was in force then."""

    at: datetime
    adjustment: float


class Bars(NamedTuple):
    warning: float
    gravest: float
    """For the gravest news, which neither `per_week` nor earlier alerts may hold back."""
    adjustment: float


def bars_for(
    per_week: float, day: Sequence[Counted], begun: Sequence[Begun], now: datetime
) -> Bars:
    """`day` holds the scope's headlines of the last day, oldest first."""
    guess = _guess(day, now)
    usual = max(guess * _adjustment(per_week, sorted(begun), now), LOWEST_USUAL_BAR)
    return Bars(usual * (USUAL_PER_WEEK / per_week) ** (1 / RARITY), guess / 2, usual / guess)


def _guess(day: Sequence[Counted], now: datetime) -> float:
    """The bar that gives the usual number of alerts where there is this much bad news."""
    # On the first day, and after downtime, some hours stand for the whole day.
    hours_known = max(now - day[0].published, SHORTEST_SAMPLE)
    gravity_a_day = sum(map(gravity_of, day)) * (DAY / hours_known)
    return max(BAR_TO_ROOT_OF_GRAVITY * math.sqrt(gravity_a_day), LOWEST_USUAL_BAR)


def _adjustment(per_week: float, begun: Sequence[Begun], now: datetime) -> float:
    """What the guess must be multiplied by, to judge from how often alerts have come."""
    if not begun:
        return 1
    ends = [*(each.at for each in begun[1:]), now]
    expected = sum(
        min(per_week * ((end - each.at) / WEEK), MOST_DUE_IN_A_SILENCE) / each.adjustment**RARITY
        for each, end in zip(begun, ends, strict=True)
    )
    expected += PRIOR_ALERTS / begun[0].adjustment ** RARITY
    adjustment = float(((len(begun) + PRIOR_ALERTS) / expected) ** (1 / RARITY))
    return min(max(adjustment, LOWEST_ADJUSTMENT), HIGHEST_ADJUSTMENT)
