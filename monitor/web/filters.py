"""The query parameters that pages and the API share. A wrong one is refused, never ignored."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from flask import request
from sqlalchemy import Connection

from monitor.archive.filters import Period, read_emotions, read_selection
from monitor.core.clock import INSTANT, Days, local_day
from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.core.headline import Headline
from monitor.core.period import checked_days
from monitor.core.report import HISTORY_DAYS
from monitor.core.selection import Selection
from monitor.store.listing import Position, newest_headlines
from monitor.store.tallies import stored_span
from monitor.web.visit import Visit

MAX_TEXT = 200
MAX_NUMBER = 2**53
_OFFSET = re.compile(r"(:[\d.]+) (\d\d)")
_CURSOR = re.compile(r"(-?\d{1,16})_(\d{1,16})", re.ASCII)
_EVENT = re.compile("e([0-7][0-9a-f]{15})")
_EPOCH = datetime.fromtimestamp(0, UTC)


def text(name: str) -> str | None:
    value = request.values.get(name, "").replace("\0", "").strip()
    # A query has a limit of its own.
    if len(value) > MAX_TEXT and name != "q":
        raise InputError(f"{name} may be at most {MAX_TEXT} characters")
    return value or None


def number(name: str, least: int = 0, most: int = MAX_NUMBER) -> int | None:
    value = text(name)
    if value is not None and not (value.isdecimal() and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most}")
    return None if value is None else int(value)


def emotions(name: str, negative: tuple[Emotion, ...] = ()) -> tuple[Emotion, ...]:
    return read_emotions(request.values.getlist(name), negative)


@dataclass(frozen=True)
class Filters:
    visit: Visit
    period: Period
    selection: Selection

    @classmethod
    def of(cls, visit: Visit) -> "Filters":
        # An unescaped + in an address arrives as a space.
        since, until = (_OFFSET.sub(r"\1+\2", text(name) or "") for name in ("from", "to"))
        period, outlet = Period.read(since, until, visit.config.timezone, visit.now), text("outlet")
        with visit.database.read() as connection:
            selection = read_selection(
                connection,
                visit.config,
                period,
                outlets=[outlet] if outlet else [],
                watchlist=text("watchlist"),
                emotions=request.values.getlist("emotion"),
                search=text("q") or "",
            )
        return cls(visit, period, replace(selection, timed=period.timed, event=_event()))

    def days(self, connection: Connection) -> Days:
        """By default, the thirty days up to the newest headline."""
        if self.period.timed:
            raise InputError("from and to must be dates here, written as YYYY-MM-DD")
        last = self.period.last or max(
            newest_day(connection, self.visit), self.period.first or date.min
        )
        return checked_days(self.period.first or Days.ending(last, HISTORY_DAYS).first, last)

    def page(self, connection: Connection, size: int) -> tuple[list[Headline], str | None]:
        """The headlines after the request's cursor, and the next cursor if there are more."""
        found = newest_headlines(connection, self.selection, size + 1, _position())
        if len(found) <= size:
            return found, None
        last = found[size - 1]
        return found[:size], f"{(last.published - _EPOCH) // INSTANT}_{last.id}"


def newest_day(connection: Connection, visit: Visit) -> date:
    span = stored_span(connection)
    return local_day(span[1], visit.config.timezone) if span else visit.today


def _event() -> int | None:
    name = text("event")
    if name is None:
        return None
    if match := _EVENT.fullmatch(name):
        return int(match[1], 16)
    raise InputError("event must be the event of a headline, as the API gives it")


def _position() -> Position | None:
    cursor = text("cursor")
    if cursor is None:
        return None
    if match := _CURSOR.fullmatch(cursor):
        return Position(_EPOCH + int(match[1]) * INSTANT, int(match[2]))
    raise InputError("cursor must be one that an earlier page gave")
