"""Counting stored headlines by window and by day."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby, product
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, select, true

from monitor.core.clock import (
    DAY,
    WHOLE_DAY,
    day_start,
    days_from,
    local_day,
    nearest_hour,
    round_down,
)
from monitor.core.hashing import key_of
from monitor.core.headline import TIMED_PRECISIONS
from monitor.core.query import all_words_in
from monitor.core.report import NORMAL_DAYS
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted, Tally, tally, tally_by_outlet
from monitor.query.forms import forms_of
from monitor.store.database import Database
from monitor.store.rows import CHUNK, chunks, insert_many
from monitor.store.selection import OUTLET, WITH_OUTLETS, conditions, emotion_column
from monitor.store.tables import day_tallies, headlines

DAYS_PER_BATCH = 14
SEARCHES_REMEMBERED = 8

_COUNTED = day_tallies.c.tallies.is_not(None)


@dataclass(frozen=True)
class DayTally:
    overall: Tally = field(default_factory=Tally)
    by_outlet: dict[str, Tally] = field(default_factory=dict)


def counted(
    connection: Connection, selection: Selection, *, live: bool = False, unlabelled: bool = False
) -> list[Counted]:
    """The selected headlines that have an emotion, or with `unlabelled` all of them, oldest first.

    With `live`, only those that may trigger a rule, with the emotions that they arrived with.
    """
    column = headlines.c
    emotion = column.live_emotion if live else emotion_column(selection)
    wanted: ColumnElement[bool] = emotion.is_not(None)
    if unlabelled:
        may_trigger = (column.origin == "polled") & column.precision.in_(TIMED_PRECISIONS)
        wanted = wanted | (column.emotion.is_(None) & may_trigger) if live else true()
    query = _counted_query(connection, selection, emotion).where(wanted)
    return list(map(Counted._make, connection.execute(query).all()))


def _counted_query(
    connection: Connection, selection: Selection, emotion: ColumnElement[Any] = headlines.c.emotion
) -> Select[Any]:
    column = headlines.c
    fields = (
        column.id,
        column.published,
        OUTLET,
        column.story,
        emotion,
        column.event,
        column.gravity,
    )
    query = select(*fields).select_from(WITH_OUTLETS).where(*conditions(connection, selection))
    return query.order_by(column.published, column.id)


def daily_tallies(
    connection: Connection,
    scope: Scope,
    first: date,
    last: date,
    zone: ZoneInfo,
    hours: int = WHOLE_DAY,
) -> dict[date, DayTally]:
    """The first `hours` of every local day of a range, in order, from the cache where possible."""
    key, days = _cache_key(scope, zone, hours), days_from(first, last)
    column = day_tallies.c
    in_range = column.start.between(day_start(first, zone), day_start(last, zone))

    def cached(key: int, value: ColumnElement[Any]) -> dict[date, Any]:
        rows = select(column.start, value).where(column.scope == key, _COUNTED, in_range)
        return {local_day(start, zone): each for start, each in connection.execute(rows)}

    found = {day: _unpack(packed) for day, packed in cached(key, column.tallies).items()}
    # Any change to a day gives it a new ticket, so a count is good for as long as its ticket is.
    tickets = cached(_cache_key(EVERYTHING, zone, WHOLE_DAY), column.ticket) if scope.query else {}
    remembered = _remembered(key) if scope.query else {}
    for day, ticket in tickets.items():
        if day in remembered and remembered[day][0] == ticket:
            found[day] = remembered[day][1]
    missing = [day for day in days if day not in found]
    for day, counts in _count_days(connection, scope, missing, zone, hours):
        found[day] = counts
        if day in tickets:
            remembered[day] = tickets[day], counts
    return {day: found[day] for day in days}


@lru_cache(maxsize=SEARCHES_REMEMBERED)
def _remembered(key: int) -> dict[date, tuple[int, DayTally]]:
    """The days counted lately for a search, which the stored cache does not keep."""
    return {}


def stored_span(connection: Connection) -> tuple[datetime, datetime] | None:
    """The times of the oldest and the newest headline."""
    first = connection.scalar(select(func.min(headlines.c.published)))
    last = connection.scalar(select(func.max(headlines.c.published)))
    return (first, last) if first and last else None


def count_timed_days(connection: Connection, start: datetime, end: datetime, zone: ZoneInfo) -> int:
    """The local days of a range that have a headline whose hour is known."""
    published = headlines.c.published
    timed = conditions(connection, Selection(end=end, timed=True))
    first_from = select(published).where(published >= bindparam("start"), *timed)
    first_from, days = first_from.order_by(published).limit(1), 0
    while found := connection.scalar(first_from, {"start": start}):
        start, days = day_start(local_day(found, zone) + DAY, zone), days + 1
    return days


def forget_tallies(connection: Connection, changed: Iterable[datetime]) -> None:
    """Drop the cached days of these times. Call it in the transaction that changes them."""
    days = {round_down(moment, DAY) for moment in changed}
    if days:
        # The range covers the local day of any zone, even a day of 25 hours.
        connection.execute(
            day_tallies.delete().where(
                day_tallies.c.start >= bindparam("low"), day_tallies.c.start < bindparam("high")
            ),
            [{"low": day - DAY * 25 / 24, "high": day + DAY} for day in days],
        )


def cache_tallies(
    database: Database, scopes: Iterable[Scope], zone: ZoneInfo, now: datetime
) -> None:
    """Fill the cache up to yesterday, and with the parts of days that today is compared with."""
    this_hour = nearest_hour(now, zone)
    # The next hour's parts are counted ahead, so that pages always find theirs.
    for scope, hours in product(scopes, {WHOLE_DAY, this_hour, this_hour % WHOLE_DAY + 1}):
        key = _cache_key(scope, zone, hours)
        starts = select(day_tallies.c.start).where(day_tallies.c.scope == key, _COUNTED)
        with database.read() as connection:
            span = stored_span(connection)
            cached = {local_day(start, zone) for start in connection.scalars(starts)}
        days = days_from(local_day(span[0], zone), local_day(now, zone) - DAY) if span else []
        if hours != WHOLE_DAY:
            days = days[-NORMAL_DAYS:]
            _drop_days(database, key, cached.difference(days), zone)
        for batch in chunks((day for day in days if day not in cached), DAYS_PER_BATCH):
            _cache_days(database, scope, batch, zone, hours)


def _cache_key(scope: Scope, zone: ZoneInfo, hours: int) -> int:
    """The key includes the query's forms, so counts made with other spellings are never used."""
    forms = [sorted(forms_of(words)) for words in all_words_in(scope.query)]
    return key_of(scope, forms, zone, hours)


def _drop_days(database: Database, key: int, days: Collection[date], zone: ZoneInfo) -> None:
    if days:
        these = day_tallies.c.start.in_([day_start(day, zone) for day in days])
        with database.write() as connection:
            connection.execute(day_tallies.delete().where(day_tallies.c.scope == key, these))


def _cache_days(
    database: Database, scope: Scope, days: Sequence[date], zone: ZoneInfo, hours: int
) -> None:
    """Count outside the write lock, into rows reserved beforehand.

    A change to a day deletes its row, so a count that the change has outdated is never stored.
    """
    key, ticket, column = _cache_key(scope, zone, hours), key_of(uuid4()), day_tallies.c
    starts = [day_start(day, zone) for day in days]
    with database.write() as connection:
        connection.execute(
            day_tallies.delete().where(column.scope == key, column.start.in_(starts))
        )
        reserved = [{"start": start, "scope": key, "ticket": ticket} for start in starts]
        insert_many(connection, day_tallies, reserved)
    with database.read() as connection:
        rows = [
            {"day": day_start(day, zone), "tallies": _pack(tallies)}
            for day, tallies in _count_days(connection, scope, days, zone, hours)
        ]
    with database.write() as connection:
        ours = (column.start == bindparam("day"), column.ticket == ticket)
        connection.execute(day_tallies.update().where(*ours), rows)


def _count_days(
    connection: Connection, scope: Scope, days: Sequence[date], zone: ZoneInfo, hours: int
) -> Iterator[tuple[date, DayTally]]:
    """Each day's tally, read with one query for each run of consecutive days."""
    for _, numbered in groupby(enumerate(days), lambda pair: pair[1].toordinal() - pair[0]):
        run = [day for _, day in numbered]
        period = Selection(scope, day_start(run[0], zone), day_start(run[-1] + DAY, zone))
        by_day = dict.fromkeys(run, DayTally())
        # The rows are streamed, so that years of headlines are never in memory at once.
        query = _counted_query(connection, period).execution_options(yield_per=CHUNK)
        rows = map(Counted._make, connection.execute(query))
        for day, group in groupby(rows, lambda each: local_day(each.published, zone)):
            part = list(group)
            if hours != WHOLE_DAY:
                part = [each for each in part if each.published.astimezone(zone).hour < hours]
            by_day[day] = DayTally(tally(part), tally_by_outlet(part))
        yield from by_day.items()


def _pack(day: DayTally) -> dict[str, Any]:
    # The overall tally goes under the empty name, which no outlet has.
    tallies = {"": day.overall, **day.by_outlet}
    return {name: astuple(each) for name, each in tallies.items()}


def _unpack(packed: dict[str, Any]) -> DayTally:
    tallies = {name: Tally(*values) for name, values in packed.items()}
    return DayTally(tallies.pop(""), tallies)
