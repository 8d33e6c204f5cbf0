"""Words, numbers and times as one reader's language and time zone write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_timedelta
from babel.lists import format_list

from monitor.core.clock import INSTANT, Days, local_day
from monitor.core.emotions import Emotion
from monitor.core.report import Figure, Point, TimeStep
from monitor.wording import notices as wording
from monitor.wording.causes import translatable
from monitor.wording.i18n import Language, translations

_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _DIRECTION_MARKS.sub("", text)


@lru_cache(maxsize=2_048)
def _dated(day: date, pattern: str, language: Language) -> str:
    return format_date(day, pattern.replace(",", "،") if language == "ar" else pattern, language)


def _decimals(interval: tuple[float, float]) -> int:
    low, high = interval
    return int(high - low < 0.01 or (0 < round(low, 9) < 0.01 and high < 0.1))


@dataclass(frozen=True)
class Speaker:
    language: Language
    zone: ZoneInfo

    @property
    def direction(self) -> str:
        return "rtl" if self.language == "ar" else "ltr"

    def gettext(self, message: str, /, **values: object) -> str:
        return translations(self.language).gettext(message).format(**values)

    def ngettext(self, one: str, many: str, count: int, **values: object) -> str:
        form = translations(self.language).ngettext(one, many, count)
        return form.format(count=self.number(count), **values)

    def apart(self, text: str) -> str:
        """Outside text that keeps its own direction in a sentence, and leaves the rest alone."""
        return text if self.language == "en" and text.isascii() else f"\u2068{plain(text)}\u2069"

    def cause(self, english: str) -> str:
        """Why something failed. One that no catalogue has stays in English."""
        found = translatable(english, self.language)
        if not found:
            return self.apart(english)
        message, blanks = found
        values = {
            name: self.cause(value) if name == "cause" else self.apart(value)
            for name, value in blanks.items()
        }
        return self.gettext(message, **values)

    def emotion(self, emotion: Emotion) -> str:
        return wording.emotion_name(emotion, self.language).capitalize()

    def listed(self, parts: Iterable[str]) -> str:
        return format_list(list(parts), locale=self.language)

    def number(self, value: float) -> str:
        return wording.number(value)

    def percent(self, share: float | None, interval: tuple[float, float] | None = None) -> str:
        """Beside its interval a share is rounded as that is, so that it never seems outside it."""
        if share is None:
            return "–"
        return self._left_to_right(wording.percent(share, _decimals(interval) if interval else 0))

    def points(self, difference: float) -> str:
        rounded = round(100 * difference)
        return self._left_to_right(f"{rounded:+}".replace("-", "−") if rounded else "0")

    def interval(self, interval: tuple[float, float]) -> str:
        low, high = (f"{100 * end:.{_decimals(interval)}f}" for end in interval)
        return "–".join(map(self._left_to_right, (low, f"{high}%")))

    def counts(self, figure: Figure) -> str:
        count, total = self.number(figure.count), self.number(figure.total)
        return self.gettext("{count} of {total}", count=count, total=total)

    def day(self, day: date, pattern: str = "d MMM y") -> str:
        return _dated(day, pattern, self.language)

    def days(self, days: Days) -> str:
        if days.first == days.last:
            return self.day(days.first, "EEEE, d MMMM y")
        first = self.day(days.first, "d MMMM" if days.first.year == days.last.year else "d MMMM y")
        return f"{first} – {self.day(days.last, 'd MMMM y')}"

    def time(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%H:%M}"

    def date_of(self, moment: datetime, pattern: str = "d MMM y") -> str:
        return self.day(local_day(moment, self.zone), pattern)

    def moment(self, moment: datetime) -> str:
        return f"{self.date_of(moment, 'd MMM y,')} {self.time(moment)}"

    def duration(self, length: timedelta) -> str:
        """Rounded, to a unit that there are at least two of."""
        return format_timedelta(length, threshold=2, locale=self.language)

    def window(self, length: timedelta) -> str:
        return wording.exact_length(length, self.language)

    def delay(self, length: timedelta) -> str:
        rounded = format_timedelta(
            length, "minute", threshold=2, format="short", locale=self.language
        )
        return f"+{rounded}"

    def ago(self, length: timedelta) -> str:
        return format_timedelta(-length, threshold=1, add_direction=True, locale=self.language)

    def days_of(self, point: Point) -> Days:
        return Days(local_day(point.start, self.zone), local_day(point.end - INSTANT, self.zone))

    def period(self, point: Point, step: TimeStep) -> str:
        if step == "hour":
            return self.moment(point.start)
        return (
            self.date_of(point.start, "EEEE, d MMM y")
            if step == "day"
            else self.days(self.days_of(point))
        )

    def _left_to_right(self, text: str) -> str:
        return f"\u2066{text}\u2069" if self.language == "ar" else text
