"""Scales, labels and stacks for Charts.css, which draws them from tables without any script."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from monitor.core.emotions import Emotion
from monitor.core.report import Figure, Mentions, Point, Series, TimeStep
from monitor.wording import subjects
from monitor.wording.sentences import reading
from monitor.wording.speaker import Speaker

STACKING: tuple[Emotion, ...] = (
    *("anger", "fear", "disgust", "sadness"),
    *("neutral", "surprise", "happiness"),
)
GRID_LINES = 4
MOST_LABELS = 4
MONTHS_NAMED_FROM = timedelta(days=200)

PointLink = Callable[[Point, TimeStep], str]


@dataclass(frozen=True)
class Column:
    """`missing` is drawn hatched, never as zero. Sizes are parts of the chart's height."""

    label: str
    description: str
    link: str | None
    gap: bool
    stack: Sequence[tuple[str, float]] = ()
    missing: bool = False
    whisker: tuple[float, float] | None = None


@dataclass(frozen=True)
class Dot:
    height: float
    description: str
    link: str


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    ticks: list[str]
    emotions: list[Emotion]
    reference: float | None = None
    lines: Mapping[str, list[Dot | None]] = field(default_factory=dict)
    """Each has a dot for every column, or None where the line breaks."""


def stacking(negative: Collection[Emotion]) -> list[Emotion]:
    """Negative emotions first, so that together they rise from the axis."""
    return sorted(STACKING, key=lambda emotion: emotion not in negative)


def share_scale(shares: Iterable[float | None]) -> float:
    """The top of an axis for these shares, such that every grid line is a whole percentage."""
    highest = max((share for share in shares if share is not None), default=1)
    return next((top for top in (0.04, 0.08, 0.2, 0.4, 0.6, 0.8) if highest <= top), 1.0)


def interval_scale(figures: Iterable[Figure | None]) -> float:
    return share_scale(figure.interval[1] for figure in figures if figure and figure.interval)


def count_chart(
    say: Speaker,
    series: Series,
    emotions: Sequence[Emotion],
    now: datetime,
    link: PointLink | None = None,
) -> Chart:
    """Stories, stacked by emotion."""
    most = max(point.figure.total for point in series.points)
    step = _round_up(most / GRID_LINES)
    # An empty hour is drawn as zero, but an empty day means that data is missing.
    zero_is_real = series.step == "hour" and most > 0
    columns = [
        replace(
            column,
            stack=_stack(point, emotions, step * GRID_LINES),
            missing=not point.figure.total
            and point.start < now
            and (point.gap or not zero_is_real),
        )
        for point, column in _blank_columns(say, series, link)
    ]
    ticks = [say.number(step * line) for line in range(GRID_LINES + 1)]
    return Chart(columns, ticks, list(emotions))


def share_chart(
    say: Speaker,
    series: Series,
    emotions: Sequence[Emotion],
    now: datetime,
    link: PointLink | None = None,
    reference: float | None = None,
    *,
    whiskers: bool = False,
) -> Chart:
    """The share of some emotions, stacked, with a line at the `reference` share."""
    figures = [point.figure for point in series.points if point.figure.interval]
    heights = [sum(each.emotions[name] for name in emotions) / each.total for each in figures]
    whisker_tops = [each.interval[1] for each in figures if each.interval and whiskers]
    top = share_scale([reference, *heights, *whisker_tops])
    columns = [
        replace(
            column,
            stack=_stack(point, emotions, point.figure.total * top),
            whisker=(interval[0] / top, interval[1] / top) if whiskers else None,
        )
        if (interval := point.figure.interval)
        else replace(column, missing=point.start < now)
        for point, column in _blank_columns(say, series, link)
    ]
    ticks = _share_ticks(say, top)
    return Chart(columns, ticks, list(emotions), None if reference is None else reference / top)


def mentions_chart(
    say: Speaker, news: Series, mentions: Sequence[Mentions], link: PointLink
) -> Chart:
    """The part of a column that lies above its normal is darker."""
    normal = max(each.normal or 0 for each in mentions)
    step = _round_up(max(normal, *(each.headlines for each in mentions)) / GRID_LINES)
    top, columns = step * GRID_LINES, []
    for number, (point, each) in enumerate(zip(news.points, mentions, strict=True)):
        usual = min(each.headlines, each.normal or 0)
        missing = not point.figure.total and not each.headlines
        words = say.gettext("No data") if missing else subjects.mentions(say, each)
        columns.append(
            Column(
                _axis_label(say, news, number),
                f"{say.period(point, news.step)}\n{words}",
                link(point, news.step) if each.headlines else None,
                point.gap,
                [("usual", usual / top), ("risen", (each.headlines - usual) / top)],
                missing,
            )
        )
    ticks = [say.number(step * line) for line in range(GRID_LINES + 1)]
    return Chart(columns, ticks, [], normal / top if normal else None)


def line_chart(
    say: Speaker, compared: Mapping[str, Series], link_of: Callable[[str], PointLink]
) -> Chart:
    """Several shares over the same times."""
    top = share_scale(point.figure.share for each in compared.values() for point in each.points)

    def dot(name: str, point: Point, step: TimeStep) -> Dot | None:
        if point.figure.share is None:
            return None
        words = f"{say.apart(name)} · {say.period(point, step)}\n{reading(say, point.figure)}"
        return Dot(point.figure.share / top, words, link_of(name)(point, step))

    lines = {
        name: [dot(name, point, series.step) for point in series.points]
        for name, series in compared.items()
    }
    first = next(iter(compared.values()))
    columns = [
        Column(_axis_label(say, first, number), "", None, gap=False)
        for number in range(len(first.points))
    ]
    return Chart(columns, _share_ticks(say, top), [], lines=lines)


def _share_ticks(say: Speaker, top: float) -> list[str]:
    return [say.percent(top * line / GRID_LINES) for line in range(GRID_LINES + 1)]


def _blank_columns(
    say: Speaker, series: Series, link: PointLink | None
) -> Iterator[tuple[Point, Column]]:
    for number, point in enumerate(series.points):
        description = f"{say.period(point, series.step)}\n{reading(say, point.figure)}"
        address = link(point, series.step) if link and point.figure.total else None
        yield point, Column(_axis_label(say, series, number), description, address, point.gap)


def _stack(point: Point, emotions: Sequence[Emotion], full: float) -> list[tuple[Emotion, float]]:
    """Each emotion's stories, as a part of the `full` number that would fill the column."""
    stories = point.figure.emotions
    return [(name, stories[name] / full) for name in emotions if stories[name]]


def _axis_label(say: Speaker, series: Series, number: int) -> str:
    count, start = len(series.points), series.points[number].start
    if series.step == "hour":
        every = 6 * round(count / 24)
        return say.time(start) if number % every == every // 2 else ""
    every = math.ceil(count / MOST_LABELS)
    long = series.points[-1].end - series.points[0].start > MONTHS_NAMED_FROM
    shown = number % every == every // 2
    if series.step == "year":
        return say.date_of(start, "y") if shown else ""
    return say.date_of(start, "MMM y" if long else "d MMM") if shown else ""


def _round_up(step: float) -> int:
    """The next whole number that reads well on an axis."""
    magnitude: int = 10 ** math.floor(math.log10(max(step, 1)))
    return next(
        math.ceil(magnitude * factor)
        for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
        if magnitude * factor >= step
    )
