"""The query parameters that pages and the API share. A wrong one is refused, never ignored."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from flask import request
from sqlalchemy import Connection

from monitor.config.base import require_known
from monitor.core.clock import DAY, INSTANT, Days, day_start, local_day
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.core.report import HISTORY_DAYS
from monitor.reports.period import YEARS, checked_days, parse_day
from monitor.store.listing import Headline, Position, Selection, newest_headlines, outlets_named
from monitor.store.scope import EVERYTHING, Scope
from monitor.store.tallies import stored_span
from monitor.text.normalise import normalise
from monitor.web.visit import Visit

MAX_TEXT = 200
MAX_SEARCH_TERMS = 8
MAX_NUMBER = 2**53
_SEARCH_TERM = re.compile(r'["«“]([^"»”]+)["»”]|([^\s"«»“”]+)')
_CURSOR = re.compile(r"(-?\d{1,16})_(\d{1,16})", re.ASCII)
_EPOCH = datetime.fromtimestamp(0, UTC)


def text(name: str) -> str | None:
    value = request.values.get(name, "").replace("\0", "").strip()
    if len(value) > MAX_TEXT:
        raise InputError(f"{name} may be at most {MAX_TEXT} characters")
    return value or None


def number(name: str, least: int = 0, most: int = MAX_NUMBER) -> int | None:
    value = text(name)
    if value is not None and not (value.isdecimal() and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most}")
    return None if value is None else int(value)


def emotions(name: str, negative: tuple[Emotion, ...] = ()) -> tuple[Emotion, ...]:
    """Names, repeated or separated by commas. "negative" stands for the configured ones."""
    named = set(",".join(request.values.getlist(name)).lower().replace(",", " ").split())
    known = [*EMOTIONS, *(["negative"] if negative else [])]
    for each in sorted(named):
        require_known("emotion", each[:40], known)
    named.update(negative if "negative" in named else ())
    return tuple(emotion for emotion in EMOTIONS if emotion in named)


@dataclass(frozen=True)
class Filters:
    """`first` and `last` are local days, both included, or times, the last not included."""

    visit: Visit
    first: date | None
    last: date | None
    scope: Scope
    emotions: tuple[Emotion, ...]
    search: tuple[str, ...]

    @classmethod
    def of(cls, visit: Visit) -> "Filters":
        found = [phrase or word for phrase, word in _SEARCH_TERM.findall(text("q") or "")]
        if len(found) > MAX_SEARCH_TERMS:
            found = [" ".join(found)]  # A pasted headline.
        filters = cls(
            visit,
            _day_or_time("from", visit),
            _day_or_time("to", visit),
            _scope(visit),
            emotions("emotion", visit.config.negative),
            tuple(term for term in found if normalise(term)) or tuple(found),
        )
        if filters.start and filters.end and filters.start >= filters.end:
            raise InputError("the range ends before it begins")
        return filters

    @property
    def timed(self) -> bool:
        return isinstance(self.first, datetime) or isinstance(self.last, datetime)

    @property
    def start(self) -> datetime | None:
        return self._moment(self.first, timedelta())

    @property
    def end(self) -> datetime | None:
        return self._moment(self.last, DAY)

    def days(self, connection: Connection) -> Days:
        """By default, the thirty days up to the newest headline."""
        if self.timed:
            raise InputError("from and to must be dates here, written as YYYY-MM-DD")
        last = self.last or max(newest_day(connection, self.visit), self.first or date.min)
        return checked_days(self.first or Days.ending(last, HISTORY_DAYS).first, last)

    def page(self, connection: Connection, size: int) -> tuple[list[Headline], str | None]:
        """The headlines after the request's cursor, and the next cursor if there are more."""
        selection = Selection(
            self.scope, self.search, self.emotions, self.start, self.end, self.timed
        )
        found = newest_headlines(connection, selection, size + 1, _position())
        if len(found) <= size:
            return found, None
        last = found[size - 1]
        return found[:size], f"{(last.published - _EPOCH) // INSTANT}_{last.id}"

    def _moment(self, given: date | None, after: timedelta) -> datetime | None:
        if given is None or isinstance(given, datetime):
            return given
        return day_start(given + after, self.visit.config.timezone)


def newest_day(connection: Connection, visit: Visit) -> date:
    span = stored_span(connection)
    return local_day(span[1], visit.config.timezone) if span else visit.today


def _scope(visit: Visit) -> Scope:
    scope, outlet = EVERYTHING, text("outlet")
    if name := text("watchlist"):
        watchlists = {each.name: each for each in visit.config.watchlists}
        require_known("watchlist", name, list(watchlists))
        scope = Scope.of_watchlist(watchlists[name])
    if outlet is None:
        return scope
    with visit.database.read() as connection:
        return replace(scope, outlets=outlets_named(connection, visit.config, outlet))


def _day_or_time(name: str, visit: Visit) -> date | None:
    value = text(name)
    if value is None or ":" not in value:
        return parse_day(value) if value else None
    try:
        # An unescaped + in an address arrives as a space.
        moment = datetime.fromisoformat(re.sub(r"(:[\d.]+) (\d\d)", r"\1+\2", value))
        if moment.year in YEARS:
            return moment.replace(tzinfo=moment.tzinfo or visit.config.timezone).astimezone(UTC)
    except ValueError:
        pass
    raise InputError(f"{name} is not a time; write it as 2026-03-01T09:00+03:00")


def _position() -> Position | None:
    cursor = text("cursor")
    if cursor is None:
        return None
    if match := _CURSOR.fullmatch(cursor):
        return Position(_EPOCH + int(match[1]) * INSTANT, int(match[2]))
    raise InputError("cursor must be one that an earlier page gave")
