"""Addresses that lead from a figure to the headlines behind it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urlencode

from flask import request, url_for

from monitor.core.clock import Days
from monitor.core.report import HISTORY_DAYS, Point, TimeStep
from monitor.web.visit import PREFERENCES
from monitor.wording.speaker import Speaker

_NOT_CARRIED = ("cursor", "key", *PREFERENCES)


def here(**changes: object) -> str:
    """This page's query with some parameters changed, or removed by None."""
    kept = {name: values for name, values in request.args.lists() if name not in _NOT_CARRIED}
    return "?" + _query({**kept, **changes})


@dataclass(frozen=True)
class Links:
    """For a page about `days`. `filters` are the page's own, which its links keep."""

    say: Speaker
    days: Days
    filters: dict[str, str | None] = field(default_factory=dict)

    def headlines(self, **changes: object) -> str:
        return self._to(self._listing, self.days, changes)

    def point(self, point: Point, step: TimeStep) -> str:
        if step != "hour":
            return self._to(self._listing, self.say.days_of(point), {})
        start, end = (
            moment.astimezone(self.say.zone).isoformat(timespec="minutes")
            for moment in (point.start, point.end)
        )
        return self.headlines(**{"from": start, "to": end})

    def segment(self, kind: str, name: str) -> str:
        days = self.days if self.filters else Days.ending(self.days.last, HISTORY_DAYS)
        return self._to(url_for("pages.trends"), days, {kind: name})

    def unfiltered(self, name: str) -> "Links":
        return replace(self, filters={**self.filters, name: None})

    @cached_property
    def _listing(self) -> str:
        return url_for("pages.headlines")

    def _to(self, path: str, days: Days, changes: dict[str, object]) -> str:
        return f"{path}?{_query({'from': days.first, 'to': days.last, **self.filters, **changes})}"


def _query(values: dict[str, object]) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return urlencode(given, doseq=True, safe=":")
