"""Turning the chances of pairs into events, one headline after another."""

from collections.abc import Iterator

import numpy as np

from monitor.events.lexicon import Array
from monitor.events.window import NO_ROW

JOINING_CHANCE = 0.5
"""A headline joins the event of its likeliest candidate, if that is at least this likely."""
MERGING_CHANCE = 0.35
"""Two events merge when the mean chance of the pairs between them reaches this."""

# A merge is considered only when a new headline is this likely to belong to the other event too.
_RIVAL_CHANCE = 0.25
_RIVALS = 2
# A headline has few candidates, so it cannot be paired with every member of a large event.
_PAIRS_EXPECTED = 8
_MEMBERS_WEIGHED = 40


class Joiner:
    """Fills in the `event` column of a window's table, from row `first` on."""

    def __init__(self, table: Array, first: int) -> None:
        self.merged: dict[int, int] = {}
        self.merged_by: dict[int, int] = {}
        self._table, self._first = table, first
        self._events, self._minutes = table["event"], table["minute"]
        self._candidates, self._chances = table["candidates"], table["chances"]
        self._rows_by_event = np.argsort(self._events[:first])
        self._sorted_events = self._events[self._rows_by_event]
        self._members: dict[int, list[int]] = {}

    def join(self, twins: Array) -> Iterator[int]:
        """The event of each new row. `twins` holds the rows that must share an event with it."""
        new = self._table[self._first :]
        rows = np.hstack([twins, new["candidates"]])
        chances = np.hstack([np.where(twins == NO_ROW, 0, np.inf), new["chances"]])
        order = np.argsort(-chances, axis=1, kind="stable")
        rows, chances = (np.take_along_axis(each, order, axis=1) for each in (rows, chances))
        certain = (chances == np.inf).sum(axis=1).tolist()
        likely = (
            (chances >= _RIVAL_CHANCE).sum(axis=1) * (chances[:, 0] >= JOINING_CHANCE)
        ).tolist()
        for line, own in enumerate(new["id"].tolist()):
            row = self._first + line
            events = self._events[rows[line, : likely[line]]].tolist()
            event, *rivals = dict.fromkeys(events or [own])
            self._events[row] = event
            (self._rows_of(event) if events else self._members.setdefault(own, [])).append(row)
            for rival in rivals[:_RIVALS]:
                if rival in events[: certain[line]] or self._grew_together(event, rival, row):
                    event = self._merge(event, rival)
                    self.merged_by[next(reversed(self.merged))] = line
            yield event

    def _rows_of(self, event: int) -> list[int]:
        if event not in self._members:
            start = self._sorted_events.searchsorted(event)
            end = self._sorted_events.searchsorted(event, "right")
            self._members[event] = sorted(self._rows_by_event[start:end].tolist())
        return self._members[event]

    def _grew_together(self, event: int, rival: int, row: int) -> bool:
        ours, theirs = (
            self._rows_of(event)[-_MEMBERS_WEIGHED:],
            self._rows_of(rival)[-_MEMBERS_WEIGHED:],
        )
        rows = np.array(ours + theirs)
        candidates = self._candidates[rows]
        others = np.array([rival] * len(ours) + [event] * len(theirs))[:, None]
        between = (self._events[candidates] == others) & (candidates != NO_ROW)
        fewer, more = sorted([len(ours), len(theirs)])
        pairs = fewer * min(more, _PAIRS_EXPECTED)
        return bool(np.vdot(self._chances[rows], between) >= MERGING_CHANCE * pairs)

    def _merge(self, *events: int) -> int:
        older, newer = sorted(events, key=lambda event: self._minutes[self._rows_of(event)].min())
        absorbed = self._members.pop(newer)
        self._events[absorbed] = older
        self._members[older] = sorted(self._members[older] + absorbed)
        self.merged[newer] = older
        return older
