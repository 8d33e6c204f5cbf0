"""Importing archives: tables of headlines, and feeds saved to disk."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from monitor.archive.rows import Accepted, ArchiveReader, ImportOptions
from monitor.config import Config
from monitor.core.errors import FeedError, InputError
from monitor.core.progress import track
from monitor.emotion.classifier import Classifier
from monitor.ingest.identity import Trust
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.sources.fields import MAX_FEED_BYTES
from monitor.store.database import Database
from monitor.store.labels import restore_labels
from monitor.store.outlets import KnownOutlets
from monitor.store.rows import chunks

# A batch is one transaction, so its size bounds how long a running daemon waits for an import.
ROWS_PER_BATCH = 2_000

# A saved feed starts with "<", in UTF-8 or UTF-16, with or without a byte-order mark.
_MARKUP = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*<")


@dataclass
class Counts:
    new: int = 0
    repeated: int = 0
    refused: int = 0


class Importer:
    """Stores files a batch at a time, so an interrupted import is finished by running it again."""

    def __init__(
        self,
        database: Database,
        classifier: Classifier,
        config: Config,
        options: ImportOptions,
        now: datetime,
        on_refusal: Callable[[str], None],
    ) -> None:
        self._database, self._classifier, self._zone = database, classifier, config.timezone
        self._on_refusal = on_refusal
        with database.read() as connection:
            outlets = KnownOutlets(connection)
        for feed in config.feeds:
            outlets.named(feed.outlet)
        self._reader = ArchiveReader(options, config.timezone, outlets, now)
        self.counts = Counts()
        self.new_outlets = self._reader.new_outlets

    def import_file(self, path: Path) -> None:
        with path.open("rb") as file:
            is_feed = _MARKUP.match(file.read(1024))
        trust = Trust()
        for batch in chunks(self._feed(path) if is_feed else self._table(path), ROWS_PER_BATCH):
            self._store(batch, trust)

    def _table(self, path: Path) -> Iterator[Accepted]:
        def refuse(line: int, cause: str) -> None:
            self._refuse(f"{path}, line {line}", cause)

        survey = self._reader.survey(path)
        for row in track(self._reader.rows(path, refuse), "Importing", survey.rows):
            try:
                yield self._reader.from_row(row.values, survey)
            except ValueError as error:
                refuse(row.line, str(error))

    def _feed(self, path: Path) -> Iterator[Accepted]:
        from monitor.sources.parse import parse_feed  # Importing feedparser is slow.

        options = self._reader.options
        if path.stat().st_size > MAX_FEED_BYTES:
            raise InputError(f"cannot read {path}: it is larger than {MAX_FEED_BYTES // 2**20} MiB")
        try:
            zone = options.zone or self._zone
            feed = parse_feed(path.read_bytes(), url="", zone=zone, order=options.order)
        except FeedError as error:
            raise InputError(f"cannot read {path} as a saved feed: {error}") from error
        if not (outlet := options.outlet or feed.title):
            raise InputError(f"{path} does not name its outlet; pass --outlet")
        for cause in feed.refused:
            self._refuse(f"{path}, an item", cause)
        for item in feed.items:
            try:
                yield Accepted(self._reader.from_item(item, outlet, names=feed.outlet_names))
            except ValueError as error:
                self._refuse(f"{path}, item {item.raw_title[:60]!r}", str(error))

    def _store(self, batch: list[Accepted], trust: Trust) -> None:
        entries = [accepted.entry for accepted in batch]
        trust.vet(entries)
        # An export brings its labels with it.
        unlabelled = [entry.headline for entry in entries if not entry.headline.model]
        label_with_model(unlabelled, self._classifier)
        with self._database.write() as connection:
            stored = ingest(connection, entries, self._zone)
            for accepted, headline in zip(batch, stored.headlines, strict=True):
                if not headline.pruned:
                    restore_labels(connection, headline, accepted.labels)
        self.counts.new += len(stored.new)
        self.counts.repeated += len(batch) - len(stored.new)

    def _refuse(self, place: str, cause: str) -> None:
        self.counts.refused += 1
        self._on_refusal(f"{place}: {cause}")
