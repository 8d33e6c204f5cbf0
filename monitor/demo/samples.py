"""Invented news: the model-written headlines, dealt out to imaginary outlets."""

import csv
import math
import random
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from monitor.config import Config
from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.core.resources import WRITTEN_HEADLINES
from monitor.emotion.classifier import Classifier
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.store.database import Database
from monitor.store.outlets import KnownOutlets
from monitor.store.tallies import cache_tallies

USUAL_NEGATIVE_SHARE = {"صوت الواحة": 0.16, "بريد الساحل": 0.22, "مرصد القوافل": 0.30}
HISTORY_DAYS = 31
HEADLINES_A_DAY = 180
DARK_DAYS_AGO = (9, 21)
DARK_DAY_EXTRA = 0.25

_NEGATIVE_MIX = {"fear": 7, "sadness": 6, "anger": 6, "disgust": 2}
_OTHER_MIX = {"neutral": 65, "happiness": 10, "surprise": 4}


class Samples:
    def __init__(self) -> None:
        self._random = random.Random(7)
        self._titles: dict[str, deque[str]] = defaultdict(deque)
        with WRITTEN_HEADLINES.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        for row in self._random.sample(rows, len(rows)):
            self._titles[row["emotion"]].append(row["title"])
        self._links = (f"https://news.example/{number}" for number in count(1))

    def item(self, negative_share: float, *, reusable: bool = True) -> Item:
        """An undated item. Titles come round again, unless drawn as not `reusable`."""
        mix = _NEGATIVE_MIX if self._random.random() < negative_share else _OTHER_MIX
        titles = self._titles[self._random.choices(list(mix), list(mix.values()))[0]]
        title = titles.popleft()
        if reusable:
            titles.append(title)
        return Item(title, next(self._links))

    def store_history(self, database: Database, config: Config, end: datetime) -> None:
        """A month up to `end`, through the same path as an import."""
        with database.read() as connection:
            outlets = KnownOutlets(connection)
        entries = [
            entry
            for outlet, item in self._month(config, end)
            if (entry := to_entry(item, Source(outlets.named(outlet), config.timezone), end))
        ]
        label_with_model([entry.headline for entry in entries], Classifier())
        with database.write() as connection:
            ingest(connection, entries, config.timezone)
        cache_tallies(database, config.counted_scopes, config.timezone, end)

    def _month(self, config: Config, end: datetime) -> Iterator[tuple[str, Item]]:
        for _ in range(2 * HISTORY_DAYS * HEADLINES_A_DAY):
            age = timedelta(days=self._random.uniform(0, HISTORY_DAYS))
            hour = (end - age).astimezone(config.timezone).hour
            # Newsrooms are busiest in the early afternoon.
            if self._random.random() < 0.5 + 0.35 * math.cos((hour - 14) * math.tau / 24):
                outlet, share = self._random.choice(list(USUAL_NEGATIVE_SHARE.items()))
                dark = age // DAY in DARK_DAYS_AGO
                yield outlet, replace(self.item(share + dark * DARK_DAY_EXTRA), published=end - age)
