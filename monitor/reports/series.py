"""Shares over time: by hour from headlines, by anything longer from whole days."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from monitor.core.clock import DAY, WHOLE_DAY, Days, day_start, nearest_hour
from monitor.core.emotions import Emotion
from monitor.core.report import Figure, Gap, Point, Series, TimeStep
from monitor.core.selection import EVERYTHING, Selection
from monitor.core.share import Counted, Tally, pooled, tally

HOUR = timedelta(hours=1)
MOST_DAYS: dict[TimeStep, int] = {"day": 92, "week": 92 * 7, "month": 120 * 31}
"""The longest range that each step is used for, so that columns stay wide enough to tap."""


def bounds(days: Days, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return day_start(days.first, zone), day_start(days.last + DAY, zone)


def during(days: Days, zone: ZoneInfo, emotions: tuple[Emotion, ...] = ()) -> Selection:
    return Selection(EVERYTHING, *bounds(days, zone), emotions=emotions)


def hours_compared(days: Days, zone: ZoneInfo, now: datetime) -> int:
    """Mornings differ from evenings, so part of a day is compared with the same part of others."""
    unfinished = days.length == 1 and now < bounds(days, zone)[1]
    return nearest_hour(now, zone) if unfinished else WHOLE_DAY


def hourly_series(
    headlines: Iterable[Counted],
    start: datetime,
    end: datetime,
    emotions: Collection[Emotion],
    gaps: Sequence[Gap],
) -> Series:
    hours = defaultdict(list)
    for headline in headlines:
        hours[start + (headline.published - start) // HOUR * HOUR].append(headline)
    starts = (start + number * HOUR for number in range(math.ceil((end - start) / HOUR)))
    points = [_point(at, at + HOUR, tally(hours[at]), emotions, gaps) for at in starts]
    return Series(step="hour", points=points)


def daily_series(
    tallies: Mapping[date, Tally],
    emotions: Collection[Emotion],
    gaps: Sequence[Gap],
    zone: ZoneInfo,
) -> Series:
    """Consecutive days, gathered into weeks, months or years if there are many."""
    step, groups = gather(list(tallies))
    points = [
        _point(
            *bounds(Days(group[0], group[-1]), zone),
            pooled(tallies[day] for day in group),
            emotions,
            gaps,
        )
        for group in groups
    ]
    return Series(step=step, points=points)


def gather(days: list[date]) -> tuple[TimeStep, list[list[date]]]:
    """Weeks are counted back from the last day, so that the newest one is whole."""
    step: TimeStep = next((step for step, most in MOST_DAYS.items() if len(days) <= most), "year")

    def group_of(day: date) -> object:
        week, month = (days[-1] - day).days // 7, (day.year, day.month)
        return {"day": day, "week": week, "month": month, "year": day.year}[step]

    return step, [list(group) for _, group in groupby(days, group_of)]


def _point(
    start: datetime,
    end: datetime,
    counted: Tally,
    emotions: Collection[Emotion],
    gaps: Sequence[Gap],
) -> Point:
    touched = any(gap.start < end and start < gap.end for gap in gaps)
    return Point(start=start, end=end, figure=Figure.of(counted, emotions), gap=touched)
