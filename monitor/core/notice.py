"""What is recorded of an alert: its episode, and each notice given of it.

A notice's JSON is both the stored evidence and the body of a JSON webhook.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from monitor.core.emotions import Emotion
from monitor.core.event import Event
from monitor.core.frozen import Frozen

Severity = Literal["warning", "critical"]
Change = Literal["firing", "escalated", "update", "reminder", "resolved"]


class Telling(Frozen):
    """A notice that was queued for some channels."""

    notice: str
    at: datetime
    channels: list[str] | None
    """None stands for every channel, in an episode that is older than this record."""
    headlines: Sequence[int] = ()
    """Some headlines of the event that it led with."""
    stories: Sequence[int] = ()
    """The stories that it counted."""
    lead: Event | None = None


@dataclass(frozen=True)
class Episode:
    rule: str
    subject: str
    """An outlet, a feed's id, or the id of a headline of an event. Empty for a whole scope."""
    since: datetime
    checked: datetime
    """The last evaluation that had data."""
    severity: Severity
    started: datetime | None = None
    ended: datetime | None = None
    told_severity: Severity | None = None
    told_at: datetime | None = None
    told_stories: Sequence[int] = ()
    updates: int = 0
    state: Mapping[str, Any] = field(default_factory=dict)
    """What the kind of rule remembers of it, as JSON."""
    tellings: tuple[Telling, ...] = ()
    id: int | None = None


class Part(Frozen):
    """`count` of `total` stories carry the rule's emotions."""

    count: float
    total: int


class Story(Frozen):
    title: str
    url: str | None
    outlets: list[str]
    emotion: Emotion | None
    """None if it is not in Arabic."""


class Evidence(Frozen):
    """What a news rule saw. `value`, `threshold` and `normal` are explained in docs/alerts.md."""

    window_start: datetime
    window_end: datetime
    value: float
    threshold: float
    normal: float | None
    emotions: list[Emotion]
    count: float
    total: int
    by_emotion: dict[Emotion, float]
    by_outlet: dict[str, Part]
    events: list[Event] = Field(default_factory=list)
    """Those behind the value, in the order in which a message lists them."""
    stories: list[Story]
    """The same events in brief."""
    watchlist: str | None
    failing_outlets: list[str]


class FeedTrouble(Frozen):
    address: str
    since: datetime
    cause: str | None
    outlet_down: bool = False
    """None of the outlet's feeds is answering."""


class Notice(Frozen):
    type: Literal["alert"] = "alert"
    id: str
    rule: str
    kind: str
    """A kind of rule, or the name of a built-in alert about feeds."""
    change: Change
    severity: Severity
    outlet: str | None
    at: datetime
    started: datetime
    lead: Event | None = None
    """The event that its message opens with. A resolved alert names the one told last."""
    told_by: str | None = None
    """Set if it was sent nowhere, because this rule had already told the same news."""
    evidence: Evidence | None = None
    feed: FeedTrouble | None = None
