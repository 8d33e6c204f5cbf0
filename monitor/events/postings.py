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
        lines, columns = np.nonzero(terms)
        keys = (terms[lines, columns].astype(np.int64) << _MINUTE_BITS) + minutes[lines]
        order = np.argsort(keys, kind="stable")
        keys, lines, columns = keys[order], lines[order], columns[order]

        def runs(starts: Array, lengths: Array, step: int) -> Runs:
            table = np.zeros((2, *terms.shape), np.int32)
            table[:, lines, columns] = starts, lengths
            return Runs(self._rows, table[0], table[1], step)

        at = np.searchsorted(self._keys, keys, side="right")
        later = runs(at, np.searchsorted(self._keys, keys + self._reach, side="right") - at, 1)
        self._keys = np.insert(self._keys, at, keys)
        self._rows = np.insert(self._rows, at, lines + first_row)
        at += np.arange(len(at))
        return runs(at - 1, at - np.searchsorted(self._keys, keys - self._reach), -1), later

    def renumber(self, new_rows: Array) -> None:
        """Give each row its new number, and drop those whose number is negative."""
        rows = new_rows[self._rows]
        kept = rows >= 0
        self._keys, self._rows = self._keys[kept], rows[kept]
