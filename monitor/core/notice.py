"""What is recorded of an alert: its episode, and each notice given of it.

A notice's JSON is both the stored evidence and the body of a JSON webhook.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from monitor.core.emotions import Emotion
from monitor.core.frozen import Frozen

Severity = Literal["warning", "critical"]
Change = Literal["firing", "escalated", "update", "reminder", "resolved"]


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
    told_stories: Collection[int] = ()
    updates: int = 0
    state: Mapping[str, Any] = field(default_factory=dict)
    """What the kind of rule remembers of it, as JSON."""
    queued: bool = False
    """Whether any webhook has been sent a message about it, and not only the log."""
    id: int | None = None


class Part(Frozen):
    """`count` of `total` stories carry the rule's emotions."""

    count: float
    total: int


class Story(Frozen):
    title: str
    url: str | None
    outlets: list[str]
    emotion: Emotion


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
    stories: list[Story]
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
    evidence: Evidence | None = None
    feed: FeedTrouble | None = None
