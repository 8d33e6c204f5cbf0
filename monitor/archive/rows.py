"""From an archive's rows to entries: which column is which, and what a row needs to be kept."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from monitor.archive.exchange import Restored
from monitor.core.clock import day_start, local_day
from monitor.core.errors import InputError
from monitor.core.headline import Label
from monitor.core.item import Item
from monitor.core.outlet import MAX_NAME_CHARACTERS, Outlet
from monitor.core.schedule import CLOCK_SKEW
from monitor.files.tables import BadRowHandler, TableRow, read_table
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.identity import Entry
from monitor.net.links import web_link
from monitor.sources.dates import DayOrder, Moment, is_ambiguous, order_shown_by, read_date
from monitor.sources.fields import summary_of, tags_of
from monitor.store.headlines import PROBABILITY_COLUMNS
from monitor.store.outlets import KnownOutlets
from monitor.text.clean import plain_text, title_fault
from monitor.text.garbled import is_garbled
from monitor.text.normalise import normalise

COLUMNS: dict[str, tuple[str, ...]] = {
    "title": ("headline", "العنوان", "عنوان الخبر", "الخبر", "text", "النص"),
    "outlet": (
        *("source", "publisher", "newspaper", "site", "source name", "media name"),
        *("المصدر", "الصحيفة", "الجريدة", "الناشر", "الموقع", "الوسيلة", "المنفذ"),
    ),
    "published": (
        *("published at", "pubdate", "publish date", "published date", "publication date"),
        *("date published", "datetime", "date", "timestamp", "تاريخ النشر", "التاريخ"),
        *("التاريخ والوقت", "time", "وقت النشر", "الوقت"),
    ),
    "time": ("وقت النشر", "الوقت", "الساعة"),
    "url": ("link", "الرابط", "رابط الخبر"),
    "summary": ("description", "الملخص", "الوصف"),
    "section": ("category", "القسم", "التصنيف"),
    "tags": ("keywords", "الوسوم", "الكلمات المفتاحية"),
}
_MIDNIGHT = re.compile(r"(?i)[T\s]+(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)?\s*AM)$")
_EXPORT_ONLY = {*Restored.model_fields, *PROBABILITY_COLUMNS} - COLUMNS.keys()
_ALL_COLUMNS = COLUMNS | dict.fromkeys(sorted(_EXPORT_ONLY), ())


@dataclass(frozen=True)
class ImportOptions:
    outlet: str | None = None
    """The outlet of rows that name none."""
    zone: ZoneInfo | None = None
    """The zone of times that name none, if it is not the config's."""
    order: DayOrder | None = None
    keep_undated: bool = False


@dataclass(frozen=True, slots=True)
class Accepted:
    entry: Entry
    labels: list[Label] = field(default_factory=list)


@dataclass(frozen=True)
class Survey:
    rows: int
    order: DayOrder | None
    has_times: bool
    """False if the only clock in the dates is midnight, as a spreadsheet writes a bare date."""


class ArchiveReader:
    """Turns rows and items into entries. A refusal is a ValueError in plain words."""

    def __init__(
        self, options: ImportOptions, zone: ZoneInfo, outlets: KnownOutlets, now: datetime
    ) -> None:
        self.options, self._zone, self._outlets, self._now = options, zone, outlets, now
        self._as_written: dict[str, Outlet] = {}
        self.new_outlets: list[str] = []

    def rows(self, path: Path, on_bad_row: BadRowHandler) -> Iterator[TableRow]:
        required = {"title": ""}
        if not self.options.keep_undated:
            required["published"] = "--keep-undated"
        if not self.options.outlet:
            required["outlet"] = "--outlet NAME"
        return read_table(path, _ALL_COLUMNS, required, on_bad_row)

    def survey(self, path: Path) -> Survey:
        """Read a file through before anything is stored, to settle its days and months."""
        count, shown, doubtful, has_times = 0, set(), None, False
        for row in self.rows(path, lambda line, cause: None):
            count += 1
            has_times = has_times or ":" in _MIDNIGHT.sub("", row.values["published"])
            if order := order_shown_by(row.values["published"]):
                shown.add(order)
            elif doubtful is None and is_ambiguous(row.values["published"]):
                doubtful = row
        order = self.options.order or (shown.pop() if len(shown) == 1 else None)
        if doubtful and not order:
            raise InputError(
                f"{path}, line {doubtful.line}: {doubtful.values['published']!r} could be day "
                "first or month first, and the other dates do not settle it. Pass "
                "--date-order day-first or --date-order month-first."
            )
        return Survey(count, order, has_times)

    def from_row(self, cells: Mapping[str, str], survey: Survey) -> Accepted:
        if fault := title_fault(cells["title"]):
            raise ValueError(fault)
        restored = Restored.read(cells) if cells["first_seen"] and cells["precision"] else None
        moment = restored.moment(self._zone) if restored else self._published(cells, survey)
        item = Item(
            raw_title=cells["title"],
            url=web_link(cells["url"]),
            published=moment.at if moment else None,
            date_only=bool(moment and moment.date_only),
            summary=summary_of(cells["summary"]),
            tags=_listed(cells["tags"]),
        )
        section = next(iter(tags_of([cells["section"]])), None) if cells["section"] else None
        entry = self.from_item(item, cells["outlet"], section=section)
        if restored is None:
            return Accepted(entry)
        restored.apply_to(entry)
        return Accepted(entry, [Label(**dict(label)) for label in restored.labels])

    def from_item(
        self, item: Item, outlet: str, section: str | None = None, names: Iterable[str] = ()
    ) -> Entry:
        # An undated headline is stored as first seen now, so it would count in today's share.
        if not self.options.keep_undated:
            if item.published is None:
                raise ValueError("the date is missing")
            if item.published > self._now + CLOCK_SKEW:
                raise ValueError(f"the date {item.published:%Y-%m-%d %H:%M} UTC is in the future")
        source = Source(self._outlet(outlet), self._zone, section, outlet_names=tuple(names))
        if (entry := to_entry(item, source, self._now)) is None:
            raise ValueError("the title has no words")
        return entry

    def _published(self, cells: Mapping[str, str], survey: Survey) -> Moment | None:
        if not (text := cells["published"]):
            return None
        if cells["time"] or not survey.has_times:
            text = _MIDNIGHT.sub("", text)
        if cells["time"] and ":" not in text:
            text = f"{text} {cells['time']}"
        zone = self.options.zone or self._zone
        try:
            moment = read_date(text, zone, order=survey.order)
        except ValueError:
            raise ValueError(f"the date {text[:60]!r} cannot be read") from None
        if moment.date_only and zone is not self._zone:
            return replace(moment, at=day_start(local_day(moment.at, zone), self._zone))
        return moment

    def _outlet(self, written: str) -> Outlet:
        written = written or self.options.outlet or ""
        if written not in self._as_written:
            name = plain_text(written[: 2 * MAX_NAME_CHARACTERS])
            if not normalise(name):
                raise ValueError("the outlet is missing")
            if len(name) > MAX_NAME_CHARACTERS or is_garbled(name):
                raise ValueError("the outlet's name is garbled or too long")
            if name not in self._outlets:
                self.new_outlets.append(name)
            self._as_written[written] = self._outlets.named(name)
        return self._as_written[written]


def _listed(cell: str) -> tuple[str, ...]:
    if not cell:
        return ()
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return tags_of(map(str, json.loads(cell)))
    return tags_of(re.split("[,،;؛|]", cell))
