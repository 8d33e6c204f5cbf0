"""The filters of `export`, from what a person types."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.config import Config
from monitor.config.base import suggestion
from monitor.core.clock import DAY, day_start, local_day, parse_duration
from monitor.core.emotions import ARABIC_NAMES, EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.sources.dates import read_date
from monitor.store.listing import Selection, outlets_named
from monitor.store.scope import Scope
from monitor.text.normalise import normalise


def selection_of(
    connection: Connection,
    config: Config,
    now: datetime,
    since: str | None,
    until: str | None,
    outlets: Sequence[str],
    emotions: Sequence[str],
    terms: Sequence[str],
) -> Selection:
    """A misspelt filter is an error, since an empty result would look like an answer."""
    start, end = time_range(since, until, config.timezone, now)
    names = [same for name in outlets for same in outlets_named(connection, config, name)]
    return Selection(
        Scope(tuple(names), terms=tuple(terms)),
        emotions=tuple(emotion for name in emotions for emotion in _emotions(name, config)),
        start=start,
        end=end,
    )


def time_range(
    since: str | None, until: str | None, zone: ZoneInfo, now: datetime
) -> tuple[datetime | None, datetime | None]:
    """From `--since` and `--until`: each a date, a time, or an age such as 7d."""
    start = _bound(since, zone, now, is_end=False) if since else None
    end = _bound(until, zone, now, is_end=True) if until else None
    if start and end and start >= end:
        raise InputError("--since must come before --until")
    return start, end


def _bound(text: str, zone: ZoneInfo, now: datetime, *, is_end: bool) -> datetime:
    with suppress(ValueError):
        return now - parse_duration(text)
    try:
        moment = read_date(text, zone)
    except ValueError:
        raise InputError(f"write {text!r} as 2026-10-13, 2026-10-13T09:00 or 7d") from None
    if is_end and moment.date_only:
        return day_start(local_day(moment.at, zone) + DAY, zone)
    return moment.at


def _emotions(name: str, config: Config) -> Sequence[Emotion]:
    spelling = normalise(name)
    if spelling == "negative":
        return config.negative
    if same := [each for each in EMOTIONS if spelling in (each, normalise(ARABIC_NAMES[each]))]:
        return same
    raise InputError(f"there is no emotion {name!r}; {suggestion(name, [*EMOTIONS, 'negative'])}")
