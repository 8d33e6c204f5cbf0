"""The query parameters that pages and the API share. A wrong one is refused, never ignored."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from flask import request
from sqlalchemy import Connection

from monitor.archive.filters import Period, read_emotions, read_selection
from monitor.config import Config
from monitor.config.base import require_known
from monitor.core.clock import INSTANT, WHOLE_DAY, Days, local_day
from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.core.headline import Headline
from monitor.core.period import checked_days
from monitor.core.query import all_of
from monitor.core.report import HISTORY_DAYS
from monitor.core.selection import Selection
from monitor.store.listing import Position, by_ids, newest_headlines
from monitor.store.tallies import stored_span
from monitor.web.visit import Visit

MAX_TEXT = 200
MAX_NUMBER = 2**53
_OFFSET = re.compile(r"(:[\d.]+) (\d\d)")
_CURSOR = re.compile(r"(-?\d{1,16})_(\d{1,16})", re.ASCII)
_EVENT = re.compile("e([0-7][0-9a-f]{15})")
_EPOCH = datetime.fromtimestamp(0, UTC)


def text(name: str) -> str | None:
    return _checked(name, request.values.get(name, "")) or None


def texts(name: str) -> list[str]:
    values = (_checked(name, value) for value in request.values.getlist(name))
    return list(dict.fromkeys(filter(None, values)))


def _checked(name: str, given: str) -> str:
    value = given.replace("\0", "").strip()
    # A query has a limit of its own.
    if len(value) > MAX_TEXT and name != "q":
        raise InputError(f"{name} may be at most {MAX_TEXT} characters")
    return value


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
        period = Period.read(since, until, visit.config.timezone, visit.now)
        with visit.database.read() as connection:
            selection = read_selection(
                connection,
                visit.config,
                period,
                outlets=texts("outlet"),
                watchlist=text("watchlist"),
                emotions=request.values.getlist("emotion"),
                search=text("q") or "",
            )
            selection = replace(selection, timed=period.timed, event=_event(connection))
        return cls(visit, period, _seen_by_rule(_first_hours(selection, visit), visit.config))

    @classmethod
    def of_page(cls, visit: Visit) -> "Filters":
        """A program may ask for a time to come, but a person who does has mistyped."""
        filters = cls.of(visit)
        if (start := filters.period.start) and start > visit.now:
            raise InputError(f"{local_day(start, visit.config.timezone)} has not begun")
        return filters

    @property
    def scope_as_given(self) -> dict[str, object]:
        return {"outlet": texts("outlet"), "watchlist": text("watchlist"), "q": text("q")}

    def days(self, connection: Connection, length: int = HISTORY_DAYS) -> Days:
        """By default, `length` days up to the newest headline."""
        if self.period.timed:
            raise InputError("from and to must be dates here, written as YYYY-MM-DD")
        last = self.period.last or max(
            newest_day(connection, self.visit), self.period.first or date.min
        )
        return checked_days(self.period.first or Days.ending(last, length).first, last)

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


def _first_hours(selection: Selection, visit: Visit) -> Selection:
    """The part of each earlier day that today is compared with."""
    hours, start, end = number("hours", 1, WHOLE_DAY - 1), selection.start, selection.end
    if hours and not (start and end and (end - start).days <= HISTORY_DAYS):
        raise InputError(f"part of a day needs both dates, at most {HISTORY_DAYS} days apart")
    return replace(selection, first_hours=(hours, visit.config.timezone)) if hours else selection


def _seen_by_rule(selection: Selection, config: Config) -> Selection:
    name = text("rule")
    if name is None:
        return selection
    rules = {rule.name: rule for rule in config.alerts}
    require_known("rule", name, list(rules))
    own, asked = config.scope_of(rules[name]), selection.scope
    if unseen := [outlet for outlet in asked.outlets if not own.has_outlet(outlet)]:
        raise InputError(f"this rule does not watch {unseen[0]}")
    scope = replace(
        own, outlets=asked.outlets or own.outlets, query=all_of([own.query, asked.query])
    )
    return replace(selection, scope=scope, live=True, as_arrived=rules[name].kind == "share")


def _event(connection: Connection) -> int | None:
    """By its key, or by the id of one of its headlines, which outlasts a merger."""
    name = text("event")
    if name is None:
        return None
    if match := _EVENT.fullmatch(name):
        return int(match[1], 16)
    for headline in by_ids(connection, [number("event") or 0] if name.isdecimal() else []).values():
        if headline.event is not None:
            return headline.event
    raise InputError("event must be the event of a headline, as the API gives it")


def _position() -> Position | None:
    cursor = text("cursor")
    if cursor is None:
        return None
    if match := _CURSOR.fullmatch(cursor):
        return Position(_EPOCH + int(match[1]) * INSTANT, int(match[2]))
    raise InputError("cursor must be one that an earlier page gave")
