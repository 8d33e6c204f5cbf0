"""Which headlines a rule, a chart, a list or an export is about."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from monitor.core.emotions import Emotion
from monitor.core.query import Query


@dataclass(frozen=True)
class Scope:
    """A part of the news. An empty field restricts nothing."""

    outlets: tuple[str, ...] = ()
    exclude_outlets: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    """A section is a feed's `section` or one of an item's tags."""
    exclude_sections: tuple[str, ...] = ()
    query: Query | None = None
    """What the title or summary must say."""

    def has_outlet(self, outlet: str) -> bool:
        return (not self.outlets or outlet in self.outlets) and outlet not in self.exclude_outlets


EVERYTHING = Scope()


@dataclass(frozen=True)
class Selection:
    """The headlines of a scope from `start` up to but not including `end`."""

    scope: Scope = EVERYTHING
    start: datetime | None = None
    end: datetime | None = None
    emotions: tuple[Emotion, ...] = ()
    timed: bool = False
    """Only headlines whose hour is known, which a window shorter than a day needs."""
    model: str | None = None
    """Leaves out the headlines that another model labelled."""
    event: int | None = None
    first_hours: tuple[int, ZoneInfo] | None = None
    """Only so many hours from each local midnight. It needs both `start` and `end`."""
    live: bool = False
    """Only labelled headlines that may trigger a rule."""
    as_arrived: bool = False
    """Emotions are those that live headlines arrived with, before any correction."""
