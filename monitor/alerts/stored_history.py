"""A rule's view of the database."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from monitor.alerts.watcher import LONGEST_WAIT_FOR_AN_OUTLET
from monitor.core.feed import FeedState, failing_outlets
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted
from monitor.store.tallies import counted


class StoredHistory:
    def __init__(
        self,
        connection: Connection,
        scope: Scope,
        health: Sequence[FeedState],
        model: str | None,
        now: datetime,
    ) -> None:
        """A baseline holds only labels comparable with `model`'s, if one is given."""
        self._connection, self._scope, self._model, self._now = connection, scope, model, now
        self._health = [state for state in health if scope.has_outlet(state.feed.outlet)]

    def window(self, start: datetime, end: datetime) -> Sequence[Counted]:
        return counted(self._connection, Selection(self._scope, start, end), live=True)

    def past(self, start: datetime, end: datetime, outlet: str | None) -> Sequence[Counted]:
        scope = replace(self._scope, outlets=(outlet,)) if outlet else self._scope
        return counted(
            self._connection, Selection(scope, start, end, timed=True, model=self._model)
        )

    def publishing(self, start: datetime, end: datetime) -> set[str]:
        return {
            each.outlet
            for each in counted(self._connection, Selection(EVERYTHING, start, end, timed=True))
        }

    def blind(self, since: datetime, outlet: str | None) -> bool:
        health = [state for state in self._health if outlet in (None, state.feed.outlet)]
        lately = max(since, self._now - LONGEST_WAIT_FOR_AN_OUTLET)
        dropped_out = any(failed >= lately for failed in failing_outlets(health).values())
        return dropped_out or (bool(health) and not any(state.answering for state in health))

    def failing(self, outlet: str | None) -> list[str]:
        return [name for name in failing_outlets(self._health) if outlet in (None, name)]
