"""How many headlines and stories a list holds, counted as its chart counts them."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select

from monitor.core.clock import INSTANT, WHOLE_DAY, day_start, local_day
from monitor.core.selection import Selection
from monitor.core.share import Tally, pooled, tally
from monitor.store.selection import conditions
from monitor.store.tables import headlines
from monitor.store.tallies import counted, daily_tallies, stored_span

MOST_MATCHES_COUNTED = 10_000


class Size(NamedTuple):
    """The size of a list. Pruned headlines and those in other languages count too."""

    headlines: int
    stories: float | None
    """Fractional where a story's headlines differ in emotion. None if there are too many."""
    more: bool = False
    """There are more than `headlines`, at which the counting stopped."""


def size_of(connection: Connection, selection: Selection, zone: ZoneInfo) -> Size:
    """Whole days count each day's stories, as a trend does. Any other time is one window."""
    count = _count(connection, selection)
    if count is None:
        return Size(MOST_MATCHES_COUNTED, None, more=True)
    # A story's weight is split among all its headlines, whatever their emotion.
    whole = replace(selection, emotions=())
    if count and selection.emotions and selection.scope.query and not _count(connection, whole):
        return Size(count, None)
    parts = _tallies(connection, whole, zone) if count else []
    together = pooled(parts)
    return Size(
        count, together.count(selection.emotions) if selection.emotions else together.stories()
    )


def _count(connection: Connection, selection: Selection) -> int | None:
    """None if a query has too many matches to count quickly."""
    limit = MOST_MATCHES_COUNTED + 1 if selection.scope.query else None
    rows = select(headlines.c.id).where(*conditions(connection, selection)).limit(limit)
    count = connection.scalar(select(func.count()).select_from(rows.subquery())) or 0
    return None if count == limit else count


def _tallies(connection: Connection, selection: Selection, zone: ZoneInfo) -> list[Tally]:
    def is_midnight(moment: datetime | None) -> bool:
        return moment is None or moment == day_start(local_day(moment, zone), zone)

    scope, start, end = selection.scope, selection.start, selection.end
    span = stored_span(connection)
    if not (
        span
        and selection == Selection(scope, start, end, first_hours=selection.first_hours)
        and is_midnight(start)
        and is_midnight(end)
    ):
        return [tally(counted(connection, selection, unlabelled=True))]
    oldest, newest = max(start or span[0], span[0]), min(end - INSTANT if end else span[1], span[1])
    days = local_day(oldest, zone), local_day(newest, zone)
    hours = selection.first_hours[0] if selection.first_hours else WHOLE_DAY
    if scope.query or len(scope.outlets) != 1:
        by_day = daily_tallies(connection, scope, *days, zone, hours)
        return [each.overall for each in by_day.values()]
    # The cached days hold each outlet as a scope of its own.
    by_day = daily_tallies(connection, replace(scope, outlets=()), *days, zone, hours)
    return [each.by_outlet.get(scope.outlets[0], Tally()) for each in by_day.values()]
