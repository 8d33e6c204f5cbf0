"""An index from a term and a time to the headlines that have the term around that time."""

from dataclasses import dataclass

import numpy as np

from monitor.events.lexicon import Array

# Room for every minute from the year 1 to the year 9999.
_MINUTE_BITS = 33


@dataclass(frozen=True)
class Runs:
    """For each term of some headlines, a run of the index that leads away from them in time."""

    rows: Array
    starts: Array
    lengths: Array
    step: int

    def nearest(self, terms: tuple[slice, slice], limit: int) -> tuple[Array, Array]:
        """The first rows of the chosen runs, and the flat number of the run that each is from."""
        lengths = np.minimum(self.lengths[terms], limit).ravel()
        runs = np.repeat(np.arange(len(lengths)), lengths)
        origins = self.starts[terms].ravel() - self.step * (np.cumsum(lengths) - lengths)
        return self.rows[origins[runs] + self.step * np.arange(len(runs))], runs


class Postings:
    """Row numbers sorted by term, then by minute, then by when they were added."""

    def __init__(self, reach_minutes: int) -> None:
        self._reach = reach_minutes
        self._keys = np.zeros(0, np.int64)
        self._rows = np.zeros(0, np.int32)

    def add(self, terms: Array, minutes: Array, first_row: int) -> tuple[Runs, Runs]:
        """Index a row for each line of `terms`, and find the earlier and the later rows in reach.

        The lines are in time order, and none of them finds a line that follows it.
        """
        keys, cells = _sorted_keys(terms, minutes)
        at = np.searchsorted(self._keys, keys, side="right")
        ends = np.searchsorted(self._keys, keys + self._reach, side="right")
        later = self._runs(terms, cells, at, ends - at, 1)
        self._keys = np.insert(self._keys, at, keys)
        self._rows = np.insert(self._rows, at, cells // terms.shape[1] + first_row)
        return self._before(terms, cells, at + np.arange(len(at))), later

    def earlier(self, terms: Array, minutes: Array, chosen: Array) -> Runs:
        """The earlier rows in reach of rows that are indexed already. `chosen` marks those rows."""
        _, cells = _sorted_keys(terms, minutes)
        return self._before(terms, cells, np.flatnonzero(chosen[self._rows]))

    def renumber(self, new_rows: Array) -> None:
        """Give each row its new number, and drop those whose number is negative."""
        rows = new_rows.take(self._rows)
        kept = rows >= 0
        self._keys, self._rows = self._keys[kept], rows[kept]

    def _before(self, terms: Array, cells: Array, at: Array) -> Runs:
        starts = np.searchsorted(self._keys, self._keys[at] - self._reach)
        return self._runs(terms, cells, at - 1, at - starts, -1)

    def _runs(self, terms: Array, cells: Array, starts: Array, lengths: Array, step: int) -> Runs:
        table = np.zeros((2, *terms.shape), np.int32)
        table.reshape(2, -1)[:, cells] = starts, lengths
        return Runs(self._rows, table[0], table[1], step)


def _sorted_keys(terms: Array, minutes: Array) -> tuple[Array, Array]:
    """The keys of a table of terms in the index's order, and the flat number of each one's cell."""
    cells = np.flatnonzero(terms)
    keys = ((terms.astype(np.int64) << _MINUTE_BITS) + minutes[:, None]).ravel()[cells]
    order = np.argsort(keys, kind="stable")
    return keys[order], cells[order]
