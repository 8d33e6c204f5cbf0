"""The trend of any scope over any range of days."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from heapq import nlargest
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import WHOLE_DAY, Days, local_day
from monitor.core.emotions import Emotion
from monitor.core.report import MIN_STORIES, Coverage, Figure, Gap, Segment, Series, Trend
from monitor.core.selection import Scope, Selection
from monitor.core.share import Tally, pooled
from monitor.reports.coverage import find_gaps
from monitor.reports.series import bounds, daily_series, during, hourly_series
from monitor.store.stories import model_changed
from monitor.store.tallies import DayTally, counted, daily_tallies

MOST_DAYS_BY_HOUR = 2
COMPARED_BY_DEFAULT = 3
MOST_COMPARED = 6
NOTHING = Tally()


def build_trend(
    connection: Connection,
    config: Config,
    scope: Scope,
    emotions: tuple[Emotion, ...],
    days: Days,
    now: datetime,
    compare: Sequence[str] = (),
) -> Trend:
    """`compare` names the outlets to chart together. By default they are the largest."""
    zone = config.timezone
    start, end = bounds(days, zone)
    days_counted = scope_tallies(connection, scope, days, zone)
    gaps = [
        gap
        for gap in find_gaps(connection, config, start, end, now)
        if gap.outlet is None or scope.has_outlet(gap.outlet)
    ]
    tallies = overall(days_counted)
    figure = figure_of(tallies, days, emotions)

    untimed = 0
    series = by_day = daily_series(tallies, emotions, gaps, zone)
    if days.length <= MOST_DAYS_BY_HOUR and (
        timed := counted(connection, Selection(scope, start, end, timed=True))
    ):
        series = hourly_series(timed, start, end, emotions, gaps)
        untimed = figure.headlines - len(timed)
    of_outlet = by_outlet(days_counted)
    outlets = [
        segment(name, own, days, emotions, by_day, zone, gap=has_gap(name, gaps))
        for name, own in sorted(of_outlet.items())
    ]
    largest = nlargest(COMPARED_BY_DEFAULT, outlets, key=lambda each: each.figure.total)
    compared = [name for name in compare if name in of_outlet] or [each.name for each in largest]
    return Trend(
        first_day=days.first,
        last_day=days.last,
        timezone=zone,
        emotions=emotions,
        figure=figure,
        series=series,
        outlets=outlets,
        compared={
            name: daily_series(
                dict.fromkeys(tallies, NOTHING) | of_outlet[name], emotions, (), zone
            )
            for name in compared[:MOST_COMPARED]
        },
        coverage=Coverage(
            gaps=gaps,
            empty_days=0 if scope.query else count_empty(tallies, days, now, config),
            untimed=untimed,
            model_changed=model_changed(connection, during(days, zone), thorough=False),
        ),
    )


def scope_tallies(
    connection: Connection, scope: Scope, days: Days, zone: ZoneInfo, hours: int = WHOLE_DAY
) -> dict[date, DayTally]:
    if len(scope.outlets) != 1:
        return daily_tallies(connection, scope, *days, zone, hours)
    # The cache holds each day's tally for every outlet, so choosing one needs no new count.
    everywhere = daily_tallies(connection, replace(scope, outlets=()), *days, zone, hours)
    return {
        day: DayTally(each.by_outlet.get(scope.outlets[0], NOTHING))
        for day, each in everywhere.items()
    }


def segment(
    name: str,
    tallies: Mapping[date, Tally],
    days: Days,
    emotions: Collection[Emotion],
    history: Series,
    zone: ZoneInfo,
    *,
    normal: Figure | None = None,
    gap: bool = False,
) -> Segment:
    """`tallies` may leave out empty days. The history has the points of `history`."""
    starts = [local_day(point.start, zone) for point in history.points]
    end = local_day(history.points[-1].end, zone)
    groups: list[list[Tally]] = [[] for _ in starts]
    for day, tally in tallies.items():
        if starts[0] <= day < end:
            groups[bisect(starts, day) - 1].append(tally)
    return Segment(
        name=name,
        figure=figure_of(tallies, days, emotions),
        normal=normal,
        history=[pooled(group).share(emotions, MIN_STORIES) for group in groups],
        gap=gap,
    )


def figure_of(tallies: Mapping[date, Tally], days: Days, emotions: Collection[Emotion]) -> Figure:
    within = (tally for day, tally in tallies.items() if days.first <= day <= days.last)
    return Figure.of(pooled(within), emotions)


def overall(days_counted: Mapping[date, DayTally]) -> dict[date, Tally]:
    return {day: each.overall for day, each in days_counted.items()}


def by_outlet(days_counted: Mapping[date, DayTally]) -> defaultdict[str, dict[date, Tally]]:
    outlets: defaultdict[str, dict[date, Tally]] = defaultdict(dict)
    for day, each in days_counted.items():
        for name, tally in each.by_outlet.items():
            outlets[name][day] = tally
    return outlets


def has_gap(outlet: str, gaps: Sequence[Gap]) -> bool:
    return any(gap.outlet == outlet for gap in gaps)


def count_empty(tallies: Mapping[date, Tally], days: Days, now: datetime, config: Config) -> int:
    """Days that have ended without a headline."""
    today = local_day(now, config.timezone)
    return sum(day < today and not tallies[day].total for day in days.each())
