"""A selection of headlines as SQL. Lists, counts, rules and exports all go through here."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, or_, select

from monitor.core.clock import INSTANT, day_start, days_from, local_day
from monitor.core.headline import TIMED_PRECISIONS
from monitor.core.selection import Selection
from monitor.store.outlets import outlet_id
from monitor.store.search import index_search
from monitor.store.tables import headline_words, headlines, outlets
from monitor.text.normalise import normalise

WITH_OUTLETS = headlines.join(outlets, outlets.c.id == headlines.c.outlet_id)
OUTLET = outlets.c.name.label("outlet")
LISTED = headlines.c.title.is_not(None)
"""Pruned headlines still count, but have nothing to show."""

SHORT_PERIOD = timedelta(days=62)

_column = headlines.c


def conditions(connection: Connection, selection: Selection) -> list[ColumnElement[bool]]:
    """WHERE clauses on the headlines table."""
    return [*_period(selection), *_columns(selection), *_words(connection, selection)]


def emotion_column(selection: Selection) -> ColumnElement[Any]:
    return _column.live_emotion if selection.as_arrived else _column.emotion


def topics_of(names: Iterable[str]) -> str:
    """The `topics` column for some sections and tags."""
    return "".join(f"|{topic}" for topic in sorted({normalise(name) for name in names})) + "|"


def _period(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.start:
        yield _column.published >= selection.start
    if selection.end:
        yield _column.published < selection.end
    if selection.first_hours and selection.start and selection.end:
        hours, zone = selection.first_hours
        days = days_from(local_day(selection.start, zone), local_day(selection.end - INSTANT, zone))
        parts = ((day_start(day, zone), datetime.combine(day, time(hours), zone)) for day in days)
        yield or_(*(_column.published.between(start, end - INSTANT) for start, end in parts))


def _columns(selection: Selection) -> Iterator[ColumnElement[bool]]:
    scope = selection.scope
    if scope.outlets:
        yield _column.outlet_id.in_(list(map(outlet_id, scope.outlets)))
    if scope.exclude_outlets:
        yield _column.outlet_id.not_in(list(map(outlet_id, scope.exclude_outlets)))
    if scope.sections:
        yield _in_any_section(scope.sections)
    if scope.exclude_sections:
        yield ~_in_any_section(scope.exclude_sections)
    if selection.emotions:
        yield emotion_column(selection).in_(selection.emotions)
    if selection.live:
        yield _column.live_emotion.is_not(None)
    if selection.timed:
        yield _column.precision.in_(TIMED_PRECISIONS)
    if selection.model:
        yield (_column.model == selection.model) | _column.model.is_(None)
    if selection.event is not None:
        yield _column.event == selection.event


def _words(connection: Connection, selection: Selection) -> Iterator[ColumnElement[bool]]:
    if not selection.scope.query:
        return
    matching, rows = select(headline_words.c.rowid), inf
    if _is_short(connection, selection):
        # Ids mostly grow with time, so most of the index lies outside the period's range of ids.
        # Adding 0 stops the database from walking the whole primary key to find that range.
        ends = select(func.min(_column.id + 0), func.max(_column.id + 0))
        low, high = (end or 0 for end in connection.execute(ends.where(*_period(selection))).one())
        matching, rows = matching.where(headline_words.c.rowid.between(low, high)), high - low
    search = index_search(connection, selection.scope.query, rows)
    matching = matching.where(search.clause)
    yield _column.id.not_in(matching) if search.inverted else _column.id.in_(matching)


def _is_short(connection: Connection, selection: Selection) -> bool:
    if not selection.start:
        return False
    end = selection.end or connection.scalar(select(func.max(_column.published)))
    return not end or end - selection.start <= SHORT_PERIOD


def _in_any_section(sections: Iterable[str]) -> ColumnElement[bool]:
    return or_(*(_column.topics.contains(topics_of([section])) for section in sections))
