"""Days as people type them, and the limits on a range."""

import re
from datetime import date

from monitor.core.clock import Days
from monitor.core.errors import InputError

YEARS = range(1900, 2200)
LONGEST_YEARS = 30
LONGEST_DAYS = LONGEST_YEARS * 366

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")


def parse_day(text: str) -> date:
    """The year comes first, the one order that nobody misreads."""
    match = _YEAR_FIRST.fullmatch(text.strip())
    try:
        if match and int(match[1]) in YEARS:
            return date(*map(int, match.groups()))
    except ValueError:
        pass
    raise InputError(f"{text[:40]!r} is not a date; write it as YYYY-MM-DD")


def checked_days(first: date, last: date) -> Days:
    days = Days(first, last)
    if days.length < 1:
        raise InputError(f"the range ends ({last}) before it begins ({first})")
    if days.length > LONGEST_DAYS:
        raise InputError(f"a range may be at most {LONGEST_YEARS} years")
    return days
