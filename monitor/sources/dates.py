"""Dates as feeds and archives write them. A date that is only partly understood is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hijridate import Hijri

from monitor.core.errors import InputError
from monitor.sources.calendar import BOUNDS, HIJRI_MONTHS, IGNORED_WORDS, MONTHS, ZONES
from monitor.text.normalise import fold

MAX_DATE_CHARACTERS = 120
# Earlier years are refused, because 1970, 0001 and Excel's 1899 stand for an unknown date.
PUBLISHING_YEARS = range(1971, 2200)
_HIJRI_YEARS = range(1343, 1501)
_EXCEL_EPOCH = date(1899, 12, 30)


class DayOrder(StrEnum):
    """How to read 05/01/2026."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDateError(ValueError):
    """The day and the month could be either way round."""


@dataclass(frozen=True, slots=True)
class Moment:
    at: datetime
    """In UTC. For a date with no time, local midnight."""
    date_only: bool = False


def _any_of(names: Iterable[str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


_ISO = re.compile(r"(?:19|2\d)\d\d-?\d\d-?\d\dT\d\d[\d:.]*(?:Z|[+-]\d\d[\d:]*)?")
_RFC_822 = re.compile(
    r"(?:[A-Z][a-z]{2}, )?(\d\d?) ([A-Z][a-z]{2}) (2\d{3}) (\d\d:\d\d:\d\d) ([+-]\d{4}|GMT)"
)
_NUMBER = re.compile(r"\d{5}(?:\.\d+)?|\d{8}|\d{9,10}(?:\.\d+)?|\d{13,14}")
_HALF_OF_DAY = r"[ap]\.?m\.?|صباحا?|مساءا?|ظهرا|عصرا|فجرا|ليلا|[صم]"
_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?)[:h](?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,]\d+)?)?(?!\d)"
    rf" ?(?:(?P<half>{_HALF_OF_DAY})(?!\w))? ?"
    r"(?:\(?(?:gmt|utc|ut)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d/-]))?"
)
_LEADING_HALF = re.compile(rf"(?<!\S)({_HALF_OF_DAY}) (\d\d?:[\d:]+)$")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)(?![\d:])")
_MONTH = re.compile(rf"(?<![^\W\d])(?:{_any_of(MONTHS)})(?![^\W\d])")
_HIJRI = re.compile(rf"(\d\d?) (?:من )?({_any_of(HIJRI_MONTHS)}),? (1[345]\d\d)")
# A weekday is redundant, so it may be in any language: "Di, 13 Oct 2026", "الثلاثا 13/10/2026".
_WEEKDAY = re.compile(rf"(?!(?:{_HALF_OF_DAY}) )([^\W\d]+)(?:\.?[,،] ?|\.? )(?=\S)")
_REGION = re.compile(r"(?:Africa|America|Asia|Etc|Europe)/\w+$")
_PIECE = re.compile(r"\d+|[^\W\d_]+")


def read_date(
    text: str, zone: tzinfo, *, force_zone: bool = False, order: DayOrder | None = None
) -> Moment:
    """Read a date, taking it to be in `zone` if it names none, or always if `force_zone`.

    Raises ValueError, or AmbiguousDateError for such as 05/01/2026 when no `order` is given.
    """
    text = text.strip()
    if len(text) > MAX_DATE_CHARACTERS:
        raise ValueError("too long for a date")
    if region := _REGION.search(text):
        with suppress(ZoneInfoNotFoundError):
            zone, text = zone if force_zone else ZoneInfo(region[0]), text[: region.start()]
    clock: time | None
    if _ISO.fullmatch(text):
        written = datetime.fromisoformat(text)
        day, clock = written.date(), written.timetz()
    elif (usual := _RFC_822.fullmatch(text)) and (month := MONTHS.get(usual[2].lower())):
        # Most feeds write this form, so it has a short cut.
        day = date(int(usual[3]), month, int(usual[1]))
        clock = time.fromisoformat(usual[4] + usual[5].replace("GMT", "Z"))
    elif _NUMBER.fullmatch(text):
        day, clock = _read_number(text)
        force_zone = False  # A Unix time has no zone to get wrong.
    else:
        day, clock = _read_words(" ".join(fold(text).replace("−", "-").split()), order)
    if day.year not in PUBLISHING_YEARS:
        raise ValueError("the year is out of range")
    named = None if force_zone or clock is None else clock.tzinfo
    local = datetime.combine(day, clock or time.min, named or zone)
    return Moment(local.astimezone(UTC), date_only=clock is None)


def order_shown_by(text: str) -> DayOrder | None:
    """The order that this date proves, as 13/10/2026 proves day first."""
    text = text[:MAX_DATE_CHARACTERS]
    if _YEAR_FIRST.search(text) or not (parts := _YEAR_LAST.search(fold(text))):
        return None
    first, second = int(parts[1]), int(parts[2])
    if second <= 12 < first <= 31:
        return DayOrder.DAY_FIRST
    return DayOrder.MONTH_FIRST if first <= 12 < second <= 31 else None


def is_ambiguous(text: str) -> bool:
    """Whether reading this date takes a DayOrder."""
    if _YEAR_FIRST.search(text):
        return False
    try:
        read_date(text, UTC)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)
    return False


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone, such as Asia/Riyadh or UTC") from None


def _read_number(text: str) -> tuple[date, time | None]:
    digits = len(text.partition(".")[0])
    if digits == 5:  # A spreadsheet stores a date as a count of days.
        seconds = round(float(text) * 86_400)
        written = datetime.combine(_EXCEL_EPOCH, time.min) + timedelta(seconds=seconds)
        return written.date(), written.time() if "." in text else None
    if digits in (8, 14):
        return date.fromisoformat(text[:8]), time.fromisoformat(text[8:]) if text[8:] else None
    written = datetime.fromtimestamp(float(text) / (1000 if digits == 13 else 1), UTC)
    return written.date(), written.timetz()


def _read_words(text: str, order: DayOrder | None) -> tuple[date, time | None]:
    text = _without_weekday(text)
    # Right-to-left editors put the م of "09:15 م" first; after a year it means "Gregorian".
    if (leading := _LEADING_HALF.search(text)) and not (
        leading[1] == "م" and re.search(r"\d{4} $", text[: leading.start()])
    ):
        text = f"{text[: leading.start()]}{leading[2]} {leading[1]}"
    if clock := _CLOCK.search(text):
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    if clock and clock["sign"]:
        # JavaScript repeats the offset in words, as in "(Arabian Standard Time)".
        text = re.sub(r"\([^()]*\)", "", text)
    day, rest = _take_day(text, order)
    unknown = [piece for piece in rest if piece not in IGNORED_WORDS]
    if not all(piece in ZONES for piece in unknown):
        raise ValueError("it has words that are not part of a date")
    return day, _time_of(clock, ZONES[unknown[0]] if unknown else None) if clock else None


def _without_weekday(text: str) -> str:
    first = _WEEKDAY.match(text)
    if not first or first[1] in ZONES or first[1] in BOUNDS:
        return text
    rest = text[first.end() :]
    return text if _MONTH.match(text) and not _MONTH.search(rest) else rest


def _take_day(text: str, order: DayOrder | None) -> tuple[date, list[str]]:
    """The date in a text that has no clock, and the words and numbers left over."""
    hijri = _HIJRI.search(text)
    text = _HIJRI.sub(" ", text)
    # Outlets name a month twice, as in "أكتوبر/تشرين الأول".
    if len(months := {MONTHS[name] for name in _MONTH.findall(text)}) == 1:
        pieces = _PIECE.findall(_MONTH.sub(" ", text))
        numbers = [piece for piece in pieces if piece.isdigit()]
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        return _date(int(year), months.pop(), int(day)), [p for p in pieces if not p.isdigit()]
    if parts := _YEAR_FIRST.search(text):
        found = _date(*map(int, parts.groups()))
    elif parts := _YEAR_LAST.search(text):
        first, second, third = map(int, parts.groups())
        # Nobody writes a Hijri date, or one with dots, month first.
        usual = DayOrder.DAY_FIRST if third in _HIJRI_YEARS or "." in parts[0] else None
        order = order_shown_by(parts[0]) or order or usual
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDateError(parts[0])
        swapped = order is DayOrder.MONTH_FIRST
        found = _date(third, first, second) if swapped else _date(third, second, first)
    elif hijri:
        return _date(int(hijri[3]), HIJRI_MONTHS[hijri[2]], int(hijri[1])), _PIECE.findall(text)
    else:
        raise ValueError("it has no day, month and year")
    return found, _PIECE.findall(text.replace(parts[0], " "))


def _date(year: int, month: int, day: int) -> date:
    try:
        if year in _HIJRI_YEARS:
            return date(*Hijri(year, month, day).to_gregorian().datetuple())
        return date(year + (2000 if year < 70 else 1900) if 1 < year < 100 else year, month, day)
    except OverflowError as error:
        raise ValueError("the date is out of range") from error


def _time_of(clock: re.Match[str], zone: tzinfo | None) -> time:
    hour, half = int(clock["hour"]), clock["half"]
    if half and hour <= 12:
        morning = half[0] in "aصف" or (half == "ليلا" and hour % 12 < 6)
        hour = hour % 12 + (0 if morning or (half == "ظهرا" and hour == 11) else 12)
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(hour, int(clock["minute"]), min(int(clock["second"] or 0), 59), tzinfo=zone)
