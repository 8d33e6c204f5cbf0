"""What a report says, in no language yet. Its JSON is the stored report and the JSON format."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, computed_field

from monitor.core.clock import WHOLE_DAY, Days
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.event import Event
from monitor.core.frozen import Frozen
from monitor.core.notice import Notice, Story
from monitor.core.share import Z_95, Tally, z_score

MIN_STORIES = 10
NORMAL_DAYS = 28
MIN_NORMAL_DAYS = 7
HISTORY_DAYS = 30
TERM_BASELINE_DAYS = 7

TimeStep = Literal["hour", "day", "week", "month", "year"]
Verdict = Literal["higher", "lower", "chance"]


class Figure(Frozen):
    """`count` of `total` stories carry the emotions in question. No share means too few."""

    count: float
    total: int
    headlines: int
    share: float | None
    interval: tuple[float, float] | None
    emotions: dict[Emotion, float]

    @classmethod
    def of(cls, tally: Tally, emotions: Collection[Emotion]) -> "Figure":
        share = tally.share(emotions, MIN_STORIES)
        return cls(
            count=tally.count(emotions),
            total=tally.total,
            headlines=tally.headlines,
            share=share,
            interval=None if share is None else tally.interval(emotions),
            emotions={emotion: tally.count([emotion]) for emotion in EMOTIONS},
        )

    def about(self, emotion: Emotion) -> "Figure":
        """The same stories, counted for one emotion."""
        return Figure.of(Tally(self.emotions, self.total, self.headlines), [emotion])

    def against(self, other: "Figure | None") -> Verdict | None:
        """Whether this share differs from another by more than chance, at 95%."""
        if other is None or self.share is None or other.share is None:
            return None
        z = z_score(self.count, self.total, other.count, other.total)
        return "chance" if abs(z) < Z_95 else "higher" if z > 0 else "lower"


class Point(Frozen):
    """From `start` up to but not including `end`. `gap` marks incomplete coverage."""

    start: datetime
    end: datetime
    figure: Figure
    gap: bool


class Series(Frozen):
    step: TimeStep
    points: list[Point]


class Gap(Frozen):
    """A time in which polling had not begun, had stopped, or could not read an outlet's feed."""

    kind: Literal["unstarted", "stopped", "feed"]
    start: datetime
    end: datetime
    outlet: str | None = None
    cause: str | None = None
    ongoing: bool = False


class Coverage(Frozen):
    """Everything that makes the figures less than complete or comparable."""

    gaps: list[Gap]
    absent_outlets: tuple[str, ...] = ()
    empty_days: int = 0
    untimed: int = 0
    pruned: int = 0
    model_changed: bool = False
    normal_for_mix: float | None = None


class Segment(Frozen):
    """An outlet or a watchlist. `history` is its share at each point of the longer series."""

    name: str
    figure: Figure
    normal: Figure | None
    history: list[float | None]
    gap: bool = False


class Mentions(Frozen):
    """Headlines in any language, and how many would be normal for as long a time."""

    headlines: int
    normal: float | None = None
    versus_normal: Verdict | None = None


class Watched(Segment):
    """A watchlist's part of a report. Older issued reports have no mentions and no events."""

    mentions: Mentions | None = None
    events: Sequence[Event] = ()


class ReportedEvent(Event):
    began: datetime
    """When its very first headline was published, which may be before the report's days."""


class Mover(Event):
    effect: float
    """The negative share, less what it would be without this event's stories."""


def ranked(segments: Iterable[Segment]) -> list[Segment]:
    """The highest share first, and those with too few stories last."""
    return sorted(segments, key=lambda each: (each.figure.share is None, -(each.figure.share or 0)))


class Term(Frozen):
    """A rising word. It is in `stories` of the `total`, where `expected` would be usual."""

    term: str
    stories: int
    total: int
    expected: float
    query: str | None = None
    """Finds its headlines. None in older issued reports, which examined only negative stories."""
    negative: float | None = None


class Trend(Frozen):
    """A range of days within one scope, counted for `emotions`."""

    first_day: date
    last_day: date
    timezone: ZoneInfo
    emotions: tuple[Emotion, ...]
    figure: Figure
    series: Series
    outlets: list[Segment]
    coverage: Coverage
    compared: dict[str, Series] = Field(default={}, exclude=True)
    """The outlets that are charted together."""


class Overview(Frozen):
    """The part of a report that is quick enough to work out on every visit to the dashboard."""

    first_day: date
    last_day: date
    timezone: ZoneInfo
    generated: datetime
    finished: bool
    negative_emotions: tuple[Emotion, ...]
    events: Sequence[ReportedEvent] = ()
    movers: Sequence[Mover] = ()
    figure: Figure
    previous: Figure
    normal: Figure | None
    expected: Figure | None = None
    """The normal with this period's mix of outlets, which `versus_normal` is tested against."""
    versus_previous: Verdict | None
    versus_normal: Verdict | None
    normal_days: int
    hours_compared: int = WHOLE_DAY
    """How many hours of each earlier day `previous` and the normals count."""
    detail: Series
    history: Series
    outlets: list[Segment]
    watchlists: list[Watched]
    stories: list[Story]
    """The main events in short. Older issued reports have only these."""
    coverage: Coverage

    @property
    def days(self) -> Days:
        return Days(self.first_day, self.last_day)


class Report(Overview):
    type: Literal["report"] = "report"
    terms: list[Term]
    alerts: list[Notice]
    more_alerts: int
    watched: bool = True
    """Whether the monitor ran at all during these days."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def negative(self) -> float:
        return self.figure.count

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> int:
        return self.figure.total

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share(self) -> float | None:
        return self.figure.share
