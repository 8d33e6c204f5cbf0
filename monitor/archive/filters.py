"""Filters as people type them, for commands, pages and the API alike.

A misspelt filter is an error, because an empty result would look like an answer.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.config import Config
from monitor.config.base import require_known
from monitor.core.clock import DAY, day_start, local_day, parse_duration
from monitor.core.emotions import ARABIC_NAMES, EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.core.period import YEARS, parse_day
from monitor.core.query import all_of, any_term
from monitor.core.selection import Scope, Selection
from monitor.query.reading import read_query
from monitor.sources.dates import read_date
from monitor.store.outlets import stored_outlets
from monitor.text.normalise import normalise
from monitor.text.outlets import outlet_key


@dataclass(frozen=True)
class Period:
    """`first` and `last` are local days, both included, or times, the last not included."""

    first: date | None
    last: date | None
    zone: ZoneInfo

    @classmethod
    def read(cls, since: str | None, until: str | None, zone: ZoneInfo, now: datetime) -> Self:
        """Each end is a date, a time, or an age such as 7d."""
        first, last = (_day_or_time(text, zone, now) if text else None for text in (since, until))
        period = cls(first, last, zone)
        if period.start and period.end and period.start >= period.end:
            raise InputError("the range ends before it begins")
        return period

    @property
    def timed(self) -> bool:
        return isinstance(self.first, datetime) or isinstance(self.last, datetime)

    @property
    def start(self) -> datetime | None:
        return self._moment(self.first, timedelta())

    @property
    def end(self) -> datetime | None:
        return self._moment(self.last, DAY)

    def _moment(self, given: date | None, after: timedelta) -> datetime | None:
        if given is None or isinstance(given, datetime):
            return given
        return day_start(given + after, self.zone)


def read_selection(
    connection: Connection,
    config: Config,
    period: Period,
    *,
    outlets: Sequence[str] = (),
    watchlist: str | None = None,
    emotions: Sequence[str] = (),
    terms: Sequence[str] = (),
    search: str = "",
) -> Selection:
    """A headline must match the watchlist, one of the terms, and the query in `search`."""
    queries = [any_term(terms), read_query(search) if search.strip() else None]
    if watchlist:
        scopes = {each.name: each.scope for each in config.watchlists}
        require_known("watchlist", watchlist, list(scopes))
        queries.append(scopes[watchlist].query)
    named = tuple(read_outlet(connection, config, name) for name in outlets)
    return Selection(
        Scope(outlets=named, query=all_of(queries)),
        period.start,
        period.end,
        read_emotions(emotions, config.negative),
    )


def read_outlet(connection: Connection, config: Config, name: str) -> str:
    """The name under which an outlet is stored, given any spelling of it."""
    names = [*(feed.outlet for feed in config.feeds), *stored_outlets(connection)]
    known = {outlet_key(each): each for each in names}
    spelling = known.get(outlet_key(name), name)
    require_known("outlet", spelling, sorted(known.values()))
    return spelling


def read_emotions(texts: Iterable[str], negative: Sequence[Emotion] = ()) -> tuple[Emotion, ...]:
    """English or Arabic names, between commas. "negative" stands for those in `negative`."""
    meanings: dict[str, Sequence[Emotion]] = {emotion: [emotion] for emotion in EMOTIONS}
    if negative:
        meanings["negative"] = negative
    english = {normalise(name): emotion for emotion, name in ARABIC_NAMES.items()}
    chosen: set[Emotion] = set()
    for word in re.findall(r"[^\s,،]+", ",".join(texts)):
        name = english.get(normalise(word), word.lower())[:40]
        require_known("emotion", name, list(meanings))
        chosen.update(meanings[name])
    return tuple(emotion for emotion in EMOTIONS if emotion in chosen)


def _day_or_time(text: str, zone: ZoneInfo, now: datetime) -> date:
    with suppress(InputError):
        return parse_day(text)
    with suppress(ValueError):
        return now - parse_duration(text)
    with suppress(ValueError):
        if ":" in text and (written := datetime.fromisoformat(text)).year in YEARS:
            return written.replace(tzinfo=written.tzinfo or zone).astimezone(UTC)
    with suppress(ValueError):
        moment = read_date(text, zone)
        return local_day(moment.at, zone) if moment.date_only else moment.at
    raise InputError(f"write {text[:40]!r} as YYYY-MM-DD, 2026-10-13T09:00+03:00 or 7d")
