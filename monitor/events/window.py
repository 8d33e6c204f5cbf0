"""The remembered headlines as one table, and the search for each new headline's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from monitor.events.lexicon import (
    EMPHASIS,
    IN_SUMMARY,
    IN_TITLE,
    TERM_LIMIT,
    TERMS_A_HEADLINE,
    Array,
    Lexicon,
    best_first,
    word_keys,
)
from monitor.events.postings import Postings, Runs

REACH = timedelta(hours=72)
"""How far in time, either way, a headline looks for its event."""
CANDIDATES = 16
NO_ROW = -1
FADING_MINUTES = 200 * 60

_MINUTE = timedelta(minutes=1)
REACH_MINUTES = REACH // _MINUTE
_YEAR_ONE = datetime.min.replace(tzinfo=UTC)
# These two limits make a search cost the same however many headlines are in reach.
_TERMS_SEARCHED = 12
_HEADLINES_A_TERM = 16
# Arrays for this many headlines stay in the processor's cache.
_AT_ONCE = 128
_MOVED_AT_ONCE = 1_024
# The rarity in the training texts counts for as much as this many headlines in reach.
_PRIOR_HEADLINES = 50
# Two more terms are indexed for each headline: one that every headline has, and its story.
_EVERY, _STORY = TERMS_A_HEADLINE, TERMS_A_HEADLINE + 1
_FIRST_STORY_TERM = 2**29
_TOPICS = 12


@dataclass(frozen=True, slots=True)
class Arrival:
    """A headline to be grouped. The title is clean, and the summary is plain text or empty."""

    id: int
    published: datetime
    outlet: str
    title: str
    summary: str
    story: int


@dataclass(frozen=True)
class Found:
    """What was in reach of some headlines. Each array has a line for each of them."""

    rows: Array
    candidates: Array
    """The rows that share most with it, padded with NO_ROW."""
    twins: Array
    """The nearest earlier and later row of the same story, or NO_ROW."""
    counts: Array
    """For each of its terms, how many headlines in reach have it."""
    rarities: Array
    """For each of its terms, the inverse document frequency among the headlines in reach."""


class Window:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._postings = Postings(REACH_MINUTES)
        fields = [
            *((name, np.int64) for name in ("id", "event", "story", "minute")),
            ("outlet", np.uint32),
            ("terms", np.int32, TERMS_A_HEADLINE),
            ("places", np.uint8, TERMS_A_HEADLINE),
            ("vectors", np.int8, (2, lexicon.directions.shape[1])),
            ("traits", np.float32, 7 + _TOPICS),
            ("lengths", np.float32, 5),
            ("scored", np.bool_),
            ("candidates", np.int32, CANDIDATES),
            ("chances", np.float32, CANDIDATES),
        ]
        self.table: Array = np.zeros(0, np.dtype(fields, align=True))

    def add(self, headlines: Sequence[Arrival]) -> Iterator[Found]:
        """Append headlines that are in time order. Each finds only rows that precede it.

        The searches run as the result is read, so a caller that ignores it does not pay for them.
        """
        first = len(self.table)
        # Growing in place spares a copy of the whole table. No view of it outlives a batch.
        self.table.resize(first + len(headlines), refcheck=False)
        new = self.table[first:]
        for at in range(0, len(new), _AT_ONCE):
            self._describe(headlines[at : at + _AT_ONCE], new[at : at + _AT_ONCE])
        sides = self._postings.add(_indexed_terms(new), new["minute"], first)
        return self._searches(np.arange(first, len(self.table)), sides)

    def search_again(self, chosen: Array) -> Iterator[Found]:
        """What the rows that `chosen` marks find among the earlier rows."""
        if chosen.any():
            rows = self.table.compress(chosen)
            earlier = self._postings.earlier(_indexed_terms(rows), rows["minute"], chosen)
            yield from self._searches(np.flatnonzero(chosen), [earlier])

    def retain(self, kept: Array) -> None:
        """Forget the rows for which `kept` is false."""
        if kept.all():
            return
        new_rows = np.append(np.where(kept, np.cumsum(kept) - 1, NO_ROW), NO_ROW).astype(np.int32)
        self._postings.renumber(new_rows)
        # The rows move up a block at a time, so that the table is never held twice.
        old_rows = np.flatnonzero(kept)
        for at in range(0, len(old_rows), _MOVED_AT_ONCE):
            block = self.table.take(old_rows[at : at + _MOVED_AT_ONCE])
            block["candidates"] = new_rows.take(block["candidates"])
            self.table[at : at + len(block)] = block
        self.table.resize(len(old_rows), refcheck=False)

    def forget_before_reach(self, time: datetime) -> None:
        self.retain(self.table["minute"] >= _minute(time) - REACH_MINUTES)

    def _describe(self, headlines: Sequence[Arrival], rows: Array) -> None:
        lexicon, titles = self._lexicon, [headline.title for headline in headlines]
        terms, places = lexicon.read(titles, [headline.summary for headline in headlines])
        vectors = lexicon.vectors(terms, places)
        lengths = np.linalg.norm(lexicon.weighings(terms, places), axis=2).T
        title_terms = (places & IN_TITLE).sum(axis=1)
        rows["id"] = [headline.id for headline in headlines]
        rows["story"] = [headline.story for headline in headlines]
        rows["minute"] = [_minute(headline.published) for headline in headlines]
        rows["outlet"] = word_keys([headline.outlet for headline in headlines])
        rows["terms"], rows["places"], rows["lengths"] = terms, places, lengths + 1e-6
        rows["vectors"] = np.rint(127 * vectors)
        rows["traits"] = np.column_stack(
            [
                (places & IN_SUMMARY).any(axis=1),
                ["؟" in title for title in titles],
                [":" in title for title in titles],
                np.log1p(title_terms),
                np.log1p(lengths[:, 2]),
                np.log1p(lengths[:, 4]),
                lengths[:, 0] / np.sqrt(title_terms + 1e-6),
                # The axes are principal components, so the first few tell the kind of news.
                vectors[:, 0, :_TOPICS],
            ]
        )

    def _searches(self, rows: Array, sides: Sequence[Runs]) -> Iterator[Found]:
        parts = [slice(at, at + _AT_ONCE) for at in range(0, len(rows), _AT_ONCE)]
        return (self._search(rows[part], part, sides) for part in parts)

    def _search(self, rows: Array, part: slice, sides: Sequence[Runs]) -> Found:
        new, minutes = self.table.take(rows), self.table["minute"]
        table_rows = self._lexicon.rows(new["terms"])
        in_reach = np.array([side.lengths[part] for side in sides], np.float32).sum(axis=0)
        counts, everything = in_reach[:, :_EVERY], in_reach[:, _EVERY, None]
        expected = _PRIOR_HEADLINES * np.exp(-self._lexicon.rarities[table_rows])
        rarities = np.log((everything + _PRIOR_HEADLINES) / (counts + 1 + expected))

        searched = slice(_TERMS_SEARCHED)
        worth = EMPHASIS[new["places"]] * self._lexicon.weights[table_rows] * rarities.clip(0)
        hits, runs = np.hstack(
            [side.nearest((part, searched), _HEADLINES_A_TERM) for side in sides]
        )
        # One sort brings together the hits of each pair of a new headline and a row.
        lines, terms = np.divmod(runs, _TERMS_SEARCHED)
        keys = np.sort((lines << 40) + (hits << 8) + terms)
        starts = np.flatnonzero(np.diff(keys >> 8, prepend=-1))
        scores = np.add.reduceat(worth[keys >> 40, keys & 255], starts)
        lines, hits = np.divmod(keys[starts] >> 8, 2**32)
        scores *= np.exp(-abs(new["minute"][lines] - minutes[hits]) / FADING_MINUTES)
        order, rank = best_first(lines, scores)
        best = order[rank < CANDIDATES]
        candidates = np.full((len(new), CANDIDATES), NO_ROW)
        candidates[lines[best], rank[rank < CANDIDATES]] = hits[best]

        twins = np.full((len(new), len(sides)), NO_ROW)
        for column, side in enumerate(sides):
            hits, lines = side.nearest((part, slice(_STORY, None)), 1)
            twins[lines, column] = np.where(
                self.table["story"][hits] == new["story"][lines], hits, NO_ROW
            )
        return Found(rows, candidates, twins, counts, rarities)


def _indexed_terms(rows: Array) -> Array:
    stories = _FIRST_STORY_TERM + rows["story"] % _FIRST_STORY_TERM
    return np.column_stack([rows["terms"], np.full(len(rows), TERM_LIMIT), stories])


def _minute(time: datetime) -> int:
    return (time - _YEAR_ONE) // _MINUTE
