"""Addresses that lead from a figure to the headlines behind it, and back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from urllib.parse import unquote, urlencode, urlsplit

from flask import g, request, url_for

from monitor.alerts.current import CurrentShare
from monitor.core.clock import WHOLE_DAY, Days
from monitor.core.emotions import EMOTIONS
from monitor.core.report import HISTORY_DAYS, NORMAL_DAYS, Point, TimeStep
from monitor.reports.charts import PointLink
from monitor.web.visit import PREFERENCES
from monitor.wording.speaker import Speaker

_NOT_CARRIED = ("cursor", "key", *PREFERENCES)
_PAGE_WITH_FIGURES = re.compile(r"/(trends|subject|(alerts|events|reports)(/[\w-]+)?)?(\?.*)?")


def here(**changes: object) -> str:
    """This page's query with some parameters changed, or removed by None."""
    kept = {name: values for name, values in request.args.lists() if name not in _NOT_CARRIED}
    return "?" + _query({**kept, **changes})


def way_back() -> str | None:
    """The page of this dashboard whose figure led to a list, without the dashboard's own path."""
    came_from = request.args.get("back", "")
    if not came_from and (request.referrer or "").startswith(("http://", "https://")):
        parts = urlsplit(request.referrer)
        path = unquote(parts.path).removeprefix(request.script_root) or "/"
        if request.headers.get("Sec-Fetch-Site") == "same-origin" or parts.netloc == request.host:
            came_from = f"{path}?{parts.query}".removesuffix("?")
    return came_from if _PAGE_WITH_FIGURES.fullmatch(came_from) else None


@dataclass(frozen=True)
class Links:
    """For figures about `days`. Links keep `filters`, by default those of a negative share."""

    say: Speaker
    days: Days
    filters: Mapping[str, object] = field(default_factory=lambda: {"emotion": "negative"})
    hours_compared: int = WHOLE_DAY
    news_start: datetime | None = None
    """When the main events begin, if that is before `days`."""

    def within(self, **filters: object) -> "Links":
        return replace(self, filters={**self.filters, **filters})

    @property
    def labelled(self) -> "Links":
        """Every story that a share counts, which leaves out those in other languages."""
        return self.within(emotion=",".join(EMOTIONS))

    @property
    def news(self) -> "Links":
        """The headlines that the main events are made of."""
        start = {"from": self.news_start.isoformat()} if self.news_start else {}
        return self.labelled.within(**start)

    @property
    def previous(self) -> "Links":
        return self._earlier(self.days.length)

    @property
    def normal(self) -> "Links":
        return self._earlier(NORMAL_DAYS)

    def headlines(self, **changes: object) -> str:
        return self._to("lists.headlines", self.days, changes)

    def point(self, point: Point, step: TimeStep) -> str:
        if step == "hour":
            return self.headlines(**self._times(point.start, point.end))
        return self._to("lists.headlines", self.say.days_of(point), {})

    def point_of(self, outlet: str) -> PointLink:
        return self.within(outlet=outlet).point

    def window(self, share: CurrentShare) -> str:
        return self.headlines(
            **self._times(share.start, share.end), rule=share.rule.name, outlet=share.outlet
        )

    def trends(self, **changes: object) -> str:
        """A single day has no trend, so it leads to the thirty days that end with it."""
        days = Days.ending(self.days.last, HISTORY_DAYS) if self.days.length == 1 else self.days
        return self._to("pages.trends", days, changes)

    def subject(self, **changes: object) -> str:
        return self._to("pages.subject", self.days, {"emotion": None, **changes})

    def _earlier(self, length: int) -> "Links":
        hours = None if self.hours_compared == WHOLE_DAY else self.hours_compared
        return replace(self, days=self.days.before(length)).within(hours=hours)

    def _times(self, start: datetime, end: datetime) -> dict[str, str]:
        zone = self.say.zone
        return {"from": start.astimezone(zone).isoformat(), "to": end.astimezone(zone).isoformat()}

    def _to(self, endpoint: str, days: Days, changes: Mapping[str, object]) -> str:
        values = {"from": days.first, "to": days.last, **self.filters, **changes}
        return f"{_path(endpoint)}?{_query(values)}"


def _path(endpoint: str) -> str:
    """Built once a request, because a page has hundreds of links."""
    paths: dict[str, str] = g.setdefault("paths", {})
    return paths.get(endpoint) or paths.setdefault(endpoint, url_for(endpoint))


def _query(values: Mapping[str, object]) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return urlencode(given, doseq=True, safe=":,")
