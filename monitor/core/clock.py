"""Times, local days and durations."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
WHOLE_DAY = 24
"""The length of a day, where a part of one is given in hours from local midnight."""
INSTANT = timedelta(microseconds=1)
MAX_DURATION = timedelta(days=36_500)

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1, "ms": 0.001}
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*(ms|[wdhms])\s*")

Clock = Callable[[], datetime]
"""What the daemon asks for the time, so that a test can set it."""


def utc_now() -> datetime:
    return datetime.now(UTC)


def day_start(day: date, zone: ZoneInfo) -> datetime:
    """When a local day begins, in UTC."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def day_anchor(day: date, zone: ZoneInfo) -> datetime:
    """The instant that stands for a date with no time.

    10:00 UTC is on the same date in nearly every zone, so a change of `timezone` moves no history.
    """
    anchor = datetime.combine(day, time(10), UTC)
    return min(max(anchor, day_start(day, zone)), day_start(day + DAY, zone) - INSTANT)


def local_day(moment: datetime, zone: ZoneInfo) -> date:
    return moment.astimezone(zone).date()


def nearest_hour(moment: datetime, zone: ZoneInfo) -> int:
    """How much of the local day has passed, from 1 to 24 hours."""
    local = moment.astimezone(zone)
    return max(local.hour + local.minute // 30, 1)


def days_from(first: date, last: date) -> list[date]:
    """Every day of a range, both ends included."""
    return [first + offset * DAY for offset in range((last - first).days + 1)]


def round_down(moment: datetime, step: timedelta) -> datetime:
    return moment - (moment - datetime.fromtimestamp(0, UTC)) % step


def parse_duration(text: object) -> timedelta:
    spelling = str(text).strip().lower()
    if not spelling or _PART.sub("", spelling):
        raise ValueError('write a duration with its unit, such as "30s", "90m", "1h30m" or "7d"')
    if re.fullmatch(r"[\d.\s]+M\s*", str(text)):
        raise ValueError('M could mean minutes or months: write "6m" or "180d"')
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(spelling))
    if seconds > MAX_DURATION.total_seconds():
        raise ValueError("a duration may be at most 100 years")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta) -> str:
    """The two largest units, as the config spells them: "1h30m"."""
    seconds, parts = round(duration.total_seconds()), []
    for unit in "dhms":
        count, seconds = divmod(seconds, int(_SECONDS[unit]))
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts[:2]) or "0s"


class Days(NamedTuple):
    """A range of local days, both ends included."""

    first: date
    last: date

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def name(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}_{self.last}"

    @classmethod
    def ending(cls, last: date, length: int) -> "Days":
        return cls(last - (length - 1) * DAY, last)

    def before(self, length: int) -> "Days":
        """The `length` days that come just before these."""
        return Days.ending(self.first - DAY, length)

    def each(self) -> list[date]:
        return days_from(self.first, self.last)
