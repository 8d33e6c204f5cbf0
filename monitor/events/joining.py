"""Turning the chances of pairs into events, one headline after another."""

from bisect import insort
from collections.abc import Iterator

import numpy as np

from monitor.events.lexicon import Array
from monitor.events.window import NO_ROW, REACH_MINUTES

JOINING_CHANCE = 0.41
"""A headline joins the event whose closest members are likeliest, if their mean reaches this."""
MERGING_CHANCE = 0.32
"""Two events merge when the mean chance of the pairs between them reaches this."""

# One close member is not enough to join a large event, or events would grow by chains.
_CLOSEST_MEMBERS = 3
_NEGLIGIBLE_CHANCE = 0.1
# An event is considered, for joining or for merging, only if the headline fits it this well.
_RIVAL_CHANCE = 0.25
_RIVALS = 2
# A headline has few candidates, so it cannot be paired with every member of a large event.
_PAIRS_EXPECTED = 8
_MEMBERS_WEIGHED = 40


def rows_at_stake(table: Array, twins: Array) -> Array:
    """Marks the members of each event that one of the last rows, those of `twins`, may join."""
    new = table[-len(twins) :]
    likely = np.append(new["candidates"][new["chances"] >= _RIVAL_CHANCE], twins[twins != NO_ROW])
    return np.isin(table["event"], table["event"][likely])


class Joiner:
    """Fills in the `event` column of a window's table, from row `first` on."""

    def __init__(self, table: Array, first: int) -> None:
        self._table, self._first = table, first
        # These two are read at random, which is much quicker outside the table's wide rows.
        self._events, self._minutes = table["event"].copy(), table["minute"].copy()
        self._candidates, self._chances = table["candidates"], table["chances"]
        self._rows_by_event = np.argsort(self._events[:first])
        self._sorted_events = self._events[self._rows_by_event]
        self._members: dict[int, list[int]] = {}

    def join(self, twins: Array) -> Iterator[tuple[int, list[tuple[int, int]]]]:
        """Each new row's event and the merges that it caused. It must share its twins' event."""
        new = self._table[self._first :]
        order = np.argsort(-new["chances"], axis=1, kind="stable")
        rows = np.take_along_axis(new["candidates"], order, axis=1)
        chances = np.take_along_axis(new["chances"], order, axis=1)
        counts = (chances > _NEGLIGIBLE_CHANCE).sum(axis=1).tolist()
        hopeful = ((chances[:, 0] >= JOINING_CHANCE) | (twins != NO_ROW).any(axis=1)).tolist()
        for line, (own, its_twins) in enumerate(
            zip(new["id"].tolist(), twins.tolist(), strict=True)
        ):
            row, likely = self._first + line, (line, slice(counts[line]))
            certain = [int(self._events[twin]) for twin in its_twins if twin != NO_ROW]
            fits = self._fits(row, rows[likely], chances[likely]) if hopeful[line] else {}
            if certain or max(fits.values(), default=0) >= JOINING_CHANCE:
                event, *rivals = dict.fromkeys(certain + sorted(fits, key=lambda at: -fits[at]))
            else:
                event, rivals, self._members[own] = own, [], []
            self._events[row] = event
            insort(self._rows_of(event), row, key=self._minutes.item)
            merges = []
            for rival in rivals[:_RIVALS]:
                if rival in certain or self._grew_together(event, rival, row):
                    absorbed, event = self._merge(event, rival)
                    merges.append((absorbed, event))
            yield event, merges
        self._table["event"] = self._events

    def _fits(self, row: int, candidates: Array, chances: Array) -> dict[int, float]:
        """The mean chance of each event's closest members. The likeliest candidate comes first."""
        by_event: dict[int, list[float]] = {}
        for event, chance in zip(self._events[candidates].tolist(), chances.tolist(), strict=True):
            by_event.setdefault(event, []).append(chance)
        fits = {
            event: sum(its[:_CLOSEST_MEMBERS]) / len(self._latest(event, _CLOSEST_MEMBERS, row))
            for event, its in by_event.items()
            if its[0] >= _RIVAL_CHANCE
        }
        return {event: fit for event, fit in fits.items() if fit >= _RIVAL_CHANCE}

    def _latest(self, event: int, count: int, row: int) -> list[int]:
        """An event's last members, less those that are out of a row's reach but not yet dropped."""
        oldest = self._minutes.item(row) - REACH_MINUTES
        return [at for at in self._rows_of(event)[-count:] if self._minutes.item(at) >= oldest]

    def _rows_of(self, event: int) -> list[int]:
        if event not in self._members:
            start = self._sorted_events.searchsorted(event)
            end = self._sorted_events.searchsorted(event, "right")
            self._members[event] = self._in_time_order(self._rows_by_event[start:end].tolist())
        return self._members[event]

    def _in_time_order(self, rows: list[int]) -> list[int]:
        return sorted(sorted(rows), key=self._minutes.item)

    def _grew_together(self, event: int, rival: int, row: int) -> bool:
        oldest = self._minutes[row] - REACH_MINUTES
        ours, theirs = (self._latest(each, _MEMBERS_WEIGHED, row) for each in (event, rival))
        rows = np.array(ours + theirs)
        candidates = self._candidates[rows]
        others = np.array([rival] * len(ours) + [event] * len(theirs))[:, None]
        between = self._events.take(candidates) == others
        between &= self._minutes.take(candidates) >= oldest
        fewer, more = sorted([len(ours), len(theirs)])
        pairs = fewer * min(more, _PAIRS_EXPECTED)
        return bool(np.vdot(self._chances[rows], between) > MERGING_CHANCE * pairs)

    def _merge(self, *events: int) -> tuple[int, int]:
        """Returns the absorbed event and the survivor."""
        older, newer = sorted(events, key=lambda event: self._minutes[self._rows_of(event)[0]])
        absorbed = self._members.pop(newer)
        self._events[absorbed] = older
        self._members[older] = self._in_time_order(self._members[older] + absorbed)
        return newer, older
