"""The trend of any scope over any range of days."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime

from sqlalchemy import Connection

from monitor.clock import local_day
from monitor.config import Config
from monitor.emotion.labels import Emotion
from monitor.reports.coverage import find_gaps
from monitor.reports.model import Coverage, Figure, Gap, Row, Trend
from monitor.reports.series import (
    bounds,
    by_hour,
    daily_series,
    gather,
    hourly_series,
    shares,
)
from monitor.share import Tally, pooled
from monitor.store.reports import Days
from monitor.store.scope import Scope
from monitor.store.stories import model_changed
from monitor.store.tallies import TIMED, DayTally, daily_tallies, labelled

MOST_DAYS_BY_HOUR = 2
NOTHING = Tally()


def build_trend(
    connection: Connection,
    config: Config,
    scope: Scope,
    emotions: tuple[Emotion, ...],
    days: Days,
    now: datetime,
) -> Trend:
    zone = config.timezone
    start, end = bounds(days, zone)
    # Each outlet is a scope of its own in the cached days, so choosing one needs no new count.
    counted = daily_tallies(connection, replace(scope, outlets=()), *days, zone)
    gaps = find_gaps(connection, config, start, end, now)
    if scope.outlets:
        (outlet,) = scope.outlets
        counted = {day: DayTally(tally) for day, tally in of_outlet(counted, outlet).items()}
        gaps = [gap for gap in gaps if gap.outlet in (None, outlet)]
    overall = {day: each.overall for day, each in counted.items()}
    figure = Figure.of(pooled(overall.values()), emotions)

    untimed = 0
    series = daily_series(overall, emotions, gaps, zone)
    if days.length <= MOST_DAYS_BY_HOUR and (
        timed := labelled(connection, scope, start, end, TIMED)
    ):
        series = hourly_series(by_hour(timed, start, end), emotions, gaps)
        untimed = figure.headlines - len(timed)
    return Trend(
        first_day=days.first,
        last_day=days.last,
        timezone=zone,
        emotions=emotions,
        figure=figure,
        series=series,
        outlets=[
            row(name, of_outlet(counted, name), days, emotions, gap=has_gap(name, gaps))
            for name in outlets_in(counted.values())
        ],
        coverage=Coverage(
            gaps=gaps,
            empty_days=0 if scope.terms else count_empty(overall, days, now, config),
            untimed=untimed,
            model_changed=model_changed(connection, start, end, thorough=False),
        ),
    )


def row(
    name: str,
    tallies: Mapping[date, Tally],
    days: Days,
    emotions: Collection[Emotion],
    *,
    normal: Days | None = None,
    history: Days | None = None,
    gap: bool = False,
) -> Row:
    _, groups = gather((history or days).each())
    return Row(
        name=name,
        figure=figure_of(tallies, days, emotions),
        normal=figure_of(tallies, normal, emotions) if normal else None,
        history=shares((pooled(tallies[day] for day in group) for group in groups), emotions),
        gap=gap,
    )


def figure_of(tallies: Mapping[date, Tally], days: Days, emotions: Collection[Emotion]) -> Figure:
    return Figure.of(pooled(tallies[day] for day in days.each()), emotions)


def of_outlet(counted: Mapping[date, DayTally], outlet: str) -> dict[date, Tally]:
    return {day: each.by_outlet.get(outlet, NOTHING) for day, each in counted.items()}


def outlets_in(counted: Collection[DayTally]) -> list[str]:
    return sorted({name for day in counted for name in day.by_outlet})


def has_gap(outlet: str, gaps: Sequence[Gap]) -> bool:
    return any(gap.outlet == outlet for gap in gaps)


def count_empty(tallies: Mapping[date, Tally], days: Days, now: datetime, config: Config) -> int:
    """Days that have ended without a headline."""
    today = local_day(now, config.timezone)
    return sum(day < today and not tallies[day].total for day in days.each())
