"""Putting each headline into an event, from the headlines known when it arrives.

A search by shared terms finds a headline's candidates, and a small network gives the chance that
each one tells of the same event. Neither depends on the events, so both run on whole batches. Only
joining and merging go one headline at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from monitor.events.joining import Joiner, rows_at_stake
from monitor.events.lexicon import SHIPPED_WEIGHTS, Array, Lexicon
from monitor.events.pairs import pair_features
from monitor.events.window import NO_ROW, REACH, Arrival, Found, Window

__all__ = ["REACH", "Arrival", "EventModel", "Grouper", "Placed", "shipped_model"]

_BATCH = 2_000
_FORGOTTEN = -1


@dataclass(frozen=True, slots=True)
class Placed:
    events: list[int]
    """The event of each arrival at the moment it was placed."""
    merged: dict[int, int]
    """Each absorbed event and the event that absorbed it, in the order that this happened."""
    merged_at: dict[int, datetime]
    """For each absorbed event, the time of the headline that caused the merge."""


class EventModel:
    """The weights, which groupers share and never change."""

    def __init__(self, path: Path | BinaryIO = SHIPPED_WEIGHTS) -> None:
        with np.load(path) as arrays:
            self.lexicon = Lexicon(*(arrays[field.name] for field in fields(Lexicon)))
            self._hidden, self._hidden_bias = arrays["hidden"], arrays["hidden_bias"]
            self._output, self._output_bias = arrays["output"], arrays["output_bias"]

    def chances(self, features: Array) -> Array:
        """The chance that each pair of headlines tells of one event."""
        hidden = features.reshape(-1, len(self._hidden)) @ self._hidden
        hidden += self._hidden_bias
        logits: Array = np.maximum(hidden, 0, out=hidden) @ self._output + self._output_bias
        return (0.5 + np.tanh(logits / 2) / 2).reshape(features.shape[:-1])


@cache
def shipped_model() -> EventModel:
    return EventModel()


class Grouper:
    """Remembers the headlines in reach. A new event takes the id of the headline that founds it."""

    def __init__(self, model: EventModel) -> None:
        self._model = model
        self._window = Window(model.lexicon)

    def keep(self, events: Mapping[int, int]) -> list[int]:
        """Forget each headline whose id is not in `events`, and adopt the events of the others.

        Events are never negative. Returns the ids that are not yet known.
        """
        known, unknown = self._window.table["id"].tolist(), dict(events)
        adopted = np.array([unknown.pop(key, _FORGOTTEN) for key in known], np.int64)
        self._window.table["event"] = adopted
        self._window.retain(adopted != _FORGOTTEN)
        return list(unknown)

    def recall(self, headlines: Sequence[Arrival], events: Sequence[int]) -> None:
        """Remember stored headlines that already have an event."""
        for batch in _batches_in_time_order(headlines):
            self._window.add([headlines[at] for at in batch])
            self._window.table["event"][-len(batch) :] = [events[at] for at in batch]

    def place(self, headlines: Sequence[Arrival]) -> Placed:
        """Give each headline an event, from those that are remembered, and remember it."""
        placed = Placed([0] * len(headlines), {}, {})
        for batch in _batches_in_time_order(headlines):
            self._window.forget_before_reach(headlines[batch[0]].published)
            table, twins = self._prepare([headlines[at] for at in batch])
            joiner = Joiner(table, len(table) - len(batch))
            for at, (event, merges) in zip(batch, joiner.join(twins), strict=True):
                placed.events[at] = event
                for absorbed, survivor in merges:
                    placed.merged[absorbed] = survivor
                    placed.merged_at[absorbed] = headlines[at].published
        return placed

    def _prepare(self, headlines: Sequence[Arrival]) -> tuple[Array, Array]:
        """The table with every chance that joining may read, and the new headlines' twins."""
        twins = np.concatenate([self._score(found) for found in self._window.add(headlines)])
        table = self._window.table
        # Recalled headlines are scored only when a merge may depend on them, as few ever matter.
        for found in self._window.search_again(rows_at_stake(table, twins) & ~table["scored"]):
            self._score(found)
        return table, twins

    def _score(self, found: Found) -> Array:
        """Write the chances of what was found into the table, and return the twins."""
        table = self._window.table
        chances = self._model.chances(pair_features(self._model.lexicon, table, found))
        table["candidates"][found.rows] = found.candidates
        table["chances"][found.rows] = np.where(found.candidates == NO_ROW, 0, chances)
        table["scored"][found.rows] = True
        return found.twins


def _batches_in_time_order(headlines: Sequence[Arrival]) -> Iterator[list[int]]:
    order = sorted(range(len(headlines)), key=lambda at: headlines[at].published)
    return (order[at : at + _BATCH] for at in range(0, len(order), _BATCH))
