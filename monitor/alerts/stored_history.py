"""A rule's view of the database."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from monitor.alerts.watcher import LONGEST_WAIT_FOR_AN_OUTLET
from monitor.core.share import Labelled
from monitor.store.feeds import FeedHealth, failing_outlets
from monitor.store.scope import EVERYTHING, Scope
from monitor.store.tallies import TIMED, comparable_with, labelled


class StoredHistory:
    def __init__(
        self,
        connection: Connection,
        scope: Scope,
        health: Sequence[FeedHealth],
        model: str | None,
        now: datetime,
    ) -> None:
        """A baseline holds only labels comparable with `model`'s, if one is given."""
        self._connection, self._scope, self._model, self._now = connection, scope, model, now
        self._health = [state for state in health if scope.has_outlet(state.feed.outlet)]

    def window(self, start: datetime, end: datetime) -> Sequence[Labelled]:
        return labelled(self._connection, self._scope, start, end, live=True)

    def past(self, start: datetime, end: datetime, outlet: str | None) -> Sequence[Labelled]:
        scope = replace(self._scope, outlets=(outlet,)) if outlet else self._scope
        same_model = [comparable_with(self._model)] if self._model else []
        return labelled(self._connection, scope, start, end, TIMED, *same_model)

    def publishing(self, start: datetime, end: datetime) -> set[str]:
        return {each.outlet for each in labelled(self._connection, EVERYTHING, start, end, TIMED)}

    def blind(self, since: datetime, outlet: str | None) -> bool:
        health = [state for state in self._health if outlet in (None, state.feed.outlet)]
        lately = max(since, self._now - LONGEST_WAIT_FOR_AN_OUTLET)
        dropped_out = any(failed >= lately for failed in failing_outlets(health).values())
        return dropped_out or (bool(health) and not any(state.answering for state in health))

    def failing(self, outlet: str | None) -> list[str]:
        return [name for name in failing_outlets(self._health) if outlet in (None, name)]
