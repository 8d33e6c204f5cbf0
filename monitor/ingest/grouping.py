"""Giving stored headlines their events and their gravity.

Polling, importing and upgrading all store headlines without an event, and this takes them in time
order. The models work outside the write lock, and any number of processes may do this at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from monitor.core.clock import INSTANT
from monitor.core.hashing import key_of
from monitor.core.progress import track
from monitor.core.selection import Selection
from monitor.events.gravity import GravityModel
from monitor.events.grouping import REACH, Arrival, EventModel, Grouper, shipped_model
from monitor.store import grouping as store
from monitor.store.database import Database
from monitor.text.normalise import is_arabic

BATCH = 2_000
GRAVITY_DECIMALS = 3


@dataclass(frozen=True)
class EventModels:
    grouping: EventModel = field(default_factory=shipped_model)
    gravity: GravityModel = field(default_factory=GravityModel)


class EventFinder:
    """Remembers the headlines around its last batch, so use one for each stretch of time."""

    def __init__(self, database: Database, models: EventModels) -> None:
        self._database, self._models = database, models
        self._grouper = Grouper(models.grouping)

    def group_waiting(
        self, start: datetime | None = None, end: datetime | None = None
    ) -> Iterator[int]:
        """Group the waiting headlines of a time, yielding the size of each committed batch."""
        while batch := self._next_batch(Selection(start=start, end=end)):
            placed = self._grouper.place(batch)
            # The grouper calls an event by its first headline's id, which an export does not keep.
            founded = {arrival.id: _event_founded_by(arrival) for arrival in batch}
            events = [founded.get(event, event) for event in placed.events]
            merged = {founded.get(a, a): founded.get(b, b) for a, b in placed.merged.items()}
            rows = list(zip(batch, events, self._gravities(batch), strict=True))
            with self._database.write() as connection:
                store.save_events(connection, rows, merged)
            yield len(batch)

    def recall(self, start: datetime, end: datetime) -> None:
        """Remember the grouped headlines of a time, and forget all others."""
        with self._database.read() as connection:
            events = store.events_between(connection, start, end)
            unknown = store.arrivals(connection, self._grouper.keep(events))
        self._grouper.recall(unknown, [events[arrival.id] for arrival in unknown])

    def _next_batch(self, period: Selection) -> list[Arrival]:
        """The oldest waiting headlines. The grouper is told of the stored ones in their reach."""
        with self._database.read() as connection:
            if not (oldest := store.ungrouped(connection, period, 1)):
                return []
            start = oldest[0].published
            # A batch that spanned more time would have too many stored headlines in its reach.
            end = min(start + REACH, period.end or start + REACH)
            batch = store.ungrouped(connection, Selection(start=start, end=end), BATCH)
        self.recall(start - REACH, batch[-1].published + REACH + INSTANT)
        return batch

    def _gravities(self, batch: Sequence[Arrival]) -> list[float | None]:
        arabic = [arrival.title for arrival in batch if is_arabic(arrival.title)]
        grades = (round(grade, GRAVITY_DECIMALS) for grade in self._models.gravity.gravity(arabic))
        by_title = dict(zip(arabic, grades, strict=True))
        return [by_title.get(arrival.title) for arrival in batch]


def group_all_waiting(database: Database) -> None:
    """For commands, which cannot count on a daemon having done it."""
    with database.read() as connection:
        waiting = store.count_ungrouped(connection)
    if waiting:
        batches = EventFinder(database, EventModels()).group_waiting()
        for _ in track(chain.from_iterable(map(range, batches)), "Finding events", waiting):
            pass


def _event_founded_by(arrival: Arrival) -> int:
    return key_of(arrival.outlet, arrival.title, arrival.published.timestamp()) % 2**63
