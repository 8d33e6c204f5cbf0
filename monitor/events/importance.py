"""An event's importance, which ranks it everywhere, and its strength, which raises alerts."""

from collections.abc import Callable, Iterable
from typing import Protocol

from monitor.core.emotions import NEGATIVE

FURTHER_HEADLINE_WEIGHT = 0.5
# Stands in until a stored headline has been given its gravity.
NEGATIVE_GRAVITY = 0.9


class Ranked(Protocol):
    """One headline of an event."""

    @property
    def outlet(self) -> str: ...
    @property
    def gravity(self) -> float | None: ...
    @property
    def emotion(self) -> str | None: ...


def importance(headlines: Iterable[Ranked]) -> float:
    """How high an editor would place an event. A harmless headline counts 1, and the gravest 10."""
    return _total(headlines, lambda gravity: 1 + gravity**2)


def strength(headlines: Iterable[Ranked]) -> float:
    """The gravity of an event's latest headlines, added up.

    Near 3 a headline counts for far more than its gravity, up to 7, so that one can be enough.
    """
    return _total(headlines, lambda gravity: gravity + 4 * (gravity / 3) ** 20)


def gravity_of(headline: Ranked) -> float:
    if headline.gravity is None:
        return NEGATIVE_GRAVITY if headline.emotion in NEGATIVE else 0
    return headline.gravity


def _total(headlines: Iterable[Ranked], worth: Callable[[float], float]) -> float:
    """Each outlet's gravest headline counts in full, and its others in part."""
    outlets, total = set(), 0.0
    for headline in sorted(headlines, key=gravity_of, reverse=True):
        weight = FURTHER_HEADLINE_WEIGHT if headline.outlet in outlets else 1
        total += weight * worth(gravity_of(headline))
        outlets.add(headline.outlet)
    return total
