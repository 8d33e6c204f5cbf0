"""The one ranking of events, and the choice of the headline that names an event."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from monitor.core.emotions import NEGATIVE

# An outlet's attention is worth this much even when the news is not grave at all.
ORDINARY_WEIGHT = 0.5
FURTHER_HEADLINE_WEIGHT = 0.25
# Stands in until a stored headline has been given its gravity.
NEGATIVE_GRAVITY = 0.9


class Ranked(Protocol):
    """One headline of an event."""

    @property
    def id(self) -> int: ...
    @property
    def published(self) -> datetime: ...
    @property
    def outlet(self) -> str: ...
    @property
    def gravity(self) -> float | None: ...
    @property
    def emotion(self) -> str | None: ...


AnyRanked = TypeVar("AnyRanked", bound=Ranked)


def importance(headlines: Iterable[Ranked]) -> float:
    """How high an editor would place the event with these headlines. Only the order has meaning."""
    outlets, total = set(), 0.0
    for headline in sorted(headlines, key=_gravity, reverse=True):
        weight = FURTHER_HEADLINE_WEIGHT if headline.outlet in outlets else 1
        total += weight * (ORDINARY_WEIGHT + _gravity(headline) ** 2)
        outlets.add(headline.outlet)
    return total


def lead_headline(headlines: Sequence[AnyRanked]) -> AnyRanked:
    """The headline that names the event: the gravest, or the first where none is grave."""
    return min(headlines, key=lambda each: (-max(_gravity(each), 1), each.published, each.id))


def _gravity(headline: Ranked) -> float:
    if headline.gravity is None:
        return NEGATIVE_GRAVITY if headline.emotion in NEGATIVE else 0
    return headline.gravity
