"""A headline, from the moment it is cleaned, and the labels that people give it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypedDict

from monitor.core.emotions import Emotion

Precision = Literal["time", "date", "seen", "unknown"]
"""What `published` is: the stated time; the `day_anchor` of the stated date; when a headline
that was new since the poll before was first seen; or when one of unknown age was first seen."""

TIMED_PRECISIONS: tuple[Precision, ...] = ("time", "seen")


class Title(TypedDict):
    """One of the titles of a retitled headline, as it is stored and exported."""

    title: str
    raw_title: str
    seen: str
    feed: int | None


@dataclass(slots=True, kw_only=True)
class Headline:
    """One article of one outlet. Pruning empties its texts and keeps the rest."""

    id: int = 0
    """Zero until it is stored."""
    outlet: str
    title: str
    raw_title: str
    titles: list[Title] = field(default_factory=list)
    """Every title that it has had, oldest first. Empty if it has had only one."""
    url: str | None = None
    summary: str = ""
    sections: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    published: datetime
    precision: Precision
    first_seen: datetime
    origin: Literal["polled", "imported"]
    feed_id: int | None = None
    story: int
    emotion: Emotion | None = None
    """The majority of its story's corrections, else the model's label. None if not in Arabic."""
    live_emotion: Emotion | None = None
    """What live rules count, which `reclassify` leaves alone. None if it may trigger no rule."""
    model_emotion: Emotion | None = None
    model: str | None = None
    probabilities: dict[Emotion, float] | None = None
    event: int | None = None
    """None while it waits to be grouped."""
    gravity: float | None = None
    """From 0 to 3. None while it waits to be grouped, or if it is not in Arabic."""
    word_marks: int | None = None
    """What pruning leaves of the title, by which a light edit of it is still recognised."""

    @property
    def pruned(self) -> bool:
        return not self.title


@dataclass(frozen=True, slots=True)
class Label:
    person: str
    emotion: Emotion
    title: str
    """The title as that person saw it."""
    audit: bool
    at: datetime


def story_name(story: int) -> str:
    """A story's id as text, because spreadsheets and JavaScript round 64-bit numbers."""
    return f"s{story % 2**64:016x}"


def event_name(event: int) -> str:
    """An event's id as text, because spreadsheets and JavaScript round 64-bit numbers."""
    return f"e{event:016x}"
