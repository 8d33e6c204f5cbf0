"""Stored history as it was known at each moment: no later headline, title or merge shows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection

from monitor.alerts.history import History, Timeline
from monitor.core.clock import INSTANT
from monitor.core.headline import Headline
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted
from monitor.events.gravity import GravityModel
from monitor.events.grouping import EventModel, Grouper, Placed
from monitor.store.grouping import arrivals
from monitor.store.listing import by_ids
from monitor.store.tallies import counted
from monitor.store.titles import first_titles


class Recording:
    """The headlines from `start` to `end` whose hour is known, as they arrived."""

    def __init__(self, connection: Connection, start: datetime, end: datetime) -> None:
        self._connection, self._span = connection, Selection(EVERYTHING, start, end, timed=True)
        self._start, self._end = start, end
        self._first_titles = first_titles(connection, self._span)
        titles = list(self._first_titles.values())
        gravities = GravityModel().gravity(titles) if titles else []
        self._first_gravities = dict(zip(self._first_titles, gravities, strict=True))
        self._timelines: dict[tuple[Scope, bool], Timeline] = {}

    def history(self, scope: Scope, unlabelled: bool) -> History:
        """Whoever replays it moves its `now` along."""
        timeline, unscoped = (
            self._timeline(scope, unlabelled),
            self._timeline(EVERYTHING, unlabelled),
        )
        return _Replayed(
            timeline,
            timeline,
            timeline,
            unscoped,
            self._fetch,
            self._start,
            scope=scope,
            recording=self,
        )

    def event_of(self, headline: Counted | Headline, now: datetime) -> int:
        events, placed = self._grouping
        event = events.get(headline.id, headline.story)
        while event in placed.merged and placed.merged_at[event] <= now:
            event = placed.merged[event]
        return event

    @cached_property
    def _grouping(self) -> tuple[dict[int, int], Placed]:
        """Stored events hold later merges, so the headlines are grouped again in time order."""
        everything = self._timeline(EVERYTHING, unlabelled=True)
        ids = [each.id for each in everything.between(self._start, self._end)]
        headlines = [
            replace(each, title=self._first_titles[each.id])
            if each.id in self._first_titles
            else each
            for each in arrivals(self._connection, ids)
            if each.title
        ]
        placed = Grouper(EventModel()).place(headlines)
        return dict(zip((each.id for each in headlines), placed.events, strict=True)), placed

    def _timeline(self, scope: Scope, unlabelled: bool) -> Timeline:
        def load(start: datetime, end: datetime) -> list[Counted]:
            selection = replace(self._span, scope=scope, start=start, end=end)
            return [
                each._replace(event=None, gravity=self._first_gravities.get(each.id, each.gravity))
                for each in counted(self._connection, selection, unlabelled=unlabelled)
            ]

        return self._timelines.setdefault((scope, unlabelled), Timeline(load, self._end - INSTANT))

    def _fetch(self, ids: Collection[int]) -> dict[int, Headline]:
        return {
            key: replace(headline, title=self._first_titles.get(key, headline.title))
            for key, headline in by_ids(self._connection, ids).items()
        }


@dataclass(kw_only=True)
class _Replayed(History):
    recording: Recording

    def event_of(self, headline: Counted | Headline) -> int:
        return self.recording.event_of(headline, self.now)
