"""Invented news: a few events, among model-written headlines dealt out to imaginary outlets."""

import csv
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count, cycle
from pathlib import Path

from monitor.config import Config
from monitor.core.item import Item
from monitor.core.resources import WRITTEN_HEADLINES
from monitor.emotion.classifier import Classifier
from monitor.events.gravity import GravityModel
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.grouping import group_all_waiting
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.store.database import Database
from monitor.store.outlets import KnownOutlets
from monitor.store.tallies import cache_tallies

# The headlines of one event share a value of `hours_ago`. Zero is the event that the tour breaks.
EVENTS = Path(__file__).parent / "events.tsv"
USUAL_NEGATIVE_SHARE = {
    "صوت الواحة": 0.16,
    "بريد الساحل": 0.22,
    "مرصد القوافل": 0.30,
    "نبض الميناء": 0.24,
}
HISTORY_DAYS = 31
HEADLINES_A_DAY = 70
MINUTES_BETWEEN_REPORTS = (5, 30)
# Graver headlines would stand out as events, with no other outlet reporting them.
GRAVEST_ROUTINE = 0.7

_NEGATIVE_MIX = {"fear": 7, "sadness": 6, "anger": 6, "disgust": 2}
_OTHER_MIX = {"neutral": 65, "happiness": 10, "surprise": 4}


class Samples:
    def __init__(self) -> None:
        self._random = random.Random(7)
        self._links = (f"https://news.example/{number}" for number in count(1))
        rows = _read(WRITTEN_HEADLINES)
        self._random.shuffle(rows)
        routine = defaultdict(list)
        gravities = GravityModel().gravity([row["title"] for row in rows])
        for row, gravity in zip(rows, gravities, strict=True):
            if gravity <= GRAVEST_ROUTINE:
                routine[row["emotion"]].append(row["title"])
        self._routine = {emotion: cycle(titles) for emotion, titles in routine.items()}
        self._events: dict[int, list[Item]] = defaultdict(list)
        for row in _read(EVENTS):
            self._events[int(row["hours_ago"])].append(Item(row["title"], next(self._links)))
        self.breaking = self._events.pop(0)

    def item(self, negative_share: float) -> Item:
        """An undated item of routine news."""
        mix = _NEGATIVE_MIX if self._random.random() < negative_share else _OTHER_MIX
        (emotion,) = self._random.choices(list(mix), list(mix.values()))
        return Item(next(self._routine[emotion]), next(self._links))

    def store_history(self, database: Database, config: Config, end: datetime) -> None:
        """A month up to `end`, through the same path as an import."""
        with database.read() as connection:
            outlets = KnownOutlets(connection)
        entries = [
            entry
            for outlet, item in (*self._routine_news(config, end), *self._past_events(end))
            if (entry := to_entry(item, Source(outlets.named(outlet), config.timezone), end))
        ]
        label_with_model([entry.headline for entry in entries], Classifier())
        with database.write() as connection:
            ingest(connection, entries, config.timezone)
        group_all_waiting(database)
        cache_tallies(database, config.counted_scopes, config.timezone, end)

    def _routine_news(self, config: Config, end: datetime) -> Iterator[tuple[str, Item]]:
        for _ in range(2 * HISTORY_DAYS * HEADLINES_A_DAY):
            published = end - timedelta(days=self._random.uniform(0, HISTORY_DAYS))
            hour = published.astimezone(config.timezone).hour
            # Newsrooms are busiest in the early afternoon.
            if self._random.random() < 0.5 + 0.35 * math.cos((hour - 14) * math.tau / 24):
                outlet, share = self._random.choice(list(USUAL_NEGATIVE_SHARE.items()))
                yield outlet, replace(self.item(share), published=published)

    def _past_events(self, end: datetime) -> Iterator[tuple[str, Item]]:
        outlets = cycle(USUAL_NEGATIVE_SHARE)
        for hours_ago, items in self._events.items():
            published = end - timedelta(hours=hours_ago)
            for item in items:
                yield next(outlets), replace(item, published=published)
                published += timedelta(minutes=self._random.uniform(*MINUTES_BETWEEN_REPORTS))


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
