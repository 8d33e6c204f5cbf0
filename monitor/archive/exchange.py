"""The export format: written by `export`, and read back whole by `import`."""

import json
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Self, TextIO
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    Field,
    Json,
    ValidationError,
    model_validator,
)
from sqlalchemy import Connection

from monitor.core.clock import day_start, local_day
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.headline import Headline, Precision, Title, event_name, story_name
from monitor.core.selection import Selection
from monitor.files.output import json_on_one_line
from monitor.files.spreadsheet import write_csv
from monitor.ingest.identity import Entry
from monitor.sources.dates import PUBLISHING_YEARS, Moment
from monitor.store.headlines import PROBABILITY_COLUMNS
from monitor.store.labels import corrections_outside, labels_of
from monitor.store.listing import oldest_first
from monitor.text.clean import MAX_TITLE_CHARACTERS
from monitor.text.normalise import normalise

FIELDS = (
    *("outlet", "title", "url", "published", "emotion", "precision", "first_seen", "story"),
    *("summary", "sections", "tags", "raw_title", "titles", "labels", "model", "model_emotion"),
)
EVENT_FIELDS = ("event", "gravity")
_LISTS = ("sections", "tags", "titles", "labels")

_to_json = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode

Record = dict[str, Any]


def as_record(headline: Headline, zone: ZoneInfo) -> Record:
    """A headline's fields under their public names, which the API uses too."""
    names = (*FIELDS, "probabilities", *EVENT_FIELDS)
    published = headline.published
    if headline.precision == "date":
        published = day_start(local_day(published, zone), zone)
    return {name: getattr(headline, name, None) for name in names} | {
        "published": published,
        "story": story_name(headline.story),
        "event": None if headline.event is None else event_name(headline.event),
    }


def exported(
    connection: Connection, selection: Selection, zone: ZoneInfo
) -> Generator[Record, None, None]:
    """Each selected headline that still has its title, oldest first, with people's labels."""
    # Without these, a copy of a corrected story would lose its correction on import.
    of_copies = corrections_outside(connection, selection)
    with closing(oldest_first(connection, selection)) as batches:
        for batch in batches:
            labels = labels_of(connection, [headline.id for headline in batch])
            for headline in batch:
                record = as_record(headline, zone)
                for name in ("published", "first_seen"):
                    record[name] = record[name].astimezone(zone).isoformat()
                given = *labels.get(headline.id, ()), *of_copies.get(headline.story, ())
                yield record | {"labels": list(map(asdict, given))}


def write_json_lines(out: TextIO, records: Iterable[Record]) -> None:
    for record in records:
        out.write(json_on_one_line(_to_json(record)) + "\n")


def write_table(out: TextIO, records: Iterable[Record]) -> None:
    header = (*FIELDS, *PROBABILITY_COLUMNS, *EVENT_FIELDS)

    def cells(record: Record) -> list[object]:
        record |= {name: _to_json(record[name]) if record[name] else "" for name in _LISTS}
        record |= {f"p_{name}": share for name, share in (record["probabilities"] or {}).items()}
        return list(map(record.get, header))

    write_csv(out, header, map(cells, records))


def _plausible(moment: datetime) -> datetime:
    if moment.year not in PUBLISHING_YEARS:
        raise ValueError("the year is out of range")
    return moment


_Text = Annotated[str, Field(max_length=MAX_TITLE_CHARACTERS, pattern=r"^[^\x00]+$")]
_Time = Annotated[AwareDatetime, AfterValidator(_plausible)]
_Probability = Annotated[float, Field(ge=0, le=1)]


class _Title(BaseModel):
    title: _Text
    raw_title: _Text
    seen: _Time
    feed: int | None


class _Label(BaseModel):
    person: _Text
    emotion: Emotion
    title: _Text
    audit: bool
    at: _Time


class Restored(BaseModel):
    """What an exported row holds beyond the columns of any archive."""

    published: _Time
    precision: Precision
    first_seen: _Time
    raw_title: _Text
    sections: Json[list[_Text]] = []
    titles: Json[list[_Title]] = []
    labels: Json[list[_Label]] = []
    model: _Text | None = None
    model_emotion: Emotion | None = None
    probabilities: Json[dict[Emotion, _Probability]] = {}
    event: Annotated[str, Field(pattern="^e[0-7][0-9a-f]{15}$")] | None = None
    gravity: Annotated[float, Field(ge=0, le=3)] | None = None

    @classmethod
    def read(cls, cells: Mapping[str, str]) -> Self:
        """Raises ValueError naming the column at fault."""
        values = {name: cell for name, cell in cells.items() if cell}
        if PROBABILITY_COLUMNS[0] in values:
            shares = (cells[name].replace(",", ".") for name in PROBABILITY_COLUMNS)
            values["probabilities"] = _to_json(dict(zip(EMOTIONS, shares, strict=True)))
        if "gravity" in values:
            values["gravity"] = values["gravity"].replace(",", ".")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            column = fault["loc"][0] if fault["loc"] else "model"
            raise ValueError(f"the column {column} is not as exported: {fault['msg']}") from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model and not (self.model_emotion and len(self.probabilities) == len(EMOTIONS)):
            raise ValueError("it needs model_emotion and all seven probabilities")
        return self

    def moment(self, zone: ZoneInfo) -> Moment:
        """When it was published. A bare date stays as written, whatever the export's zone."""
        if self.precision == "date":
            return Moment(day_start(self.published.date(), zone), date_only=True)
        return Moment(self.published)

    def apply_to(self, entry: Entry) -> None:
        headline = entry.headline
        headline.precision = self.precision
        if self.titles:
            # The first title identifies it, because another headline may have its present one.
            entry.normalised = normalise(self.titles[0].title)
        headline.first_seen, headline.raw_title = self.first_seen, self.raw_title
        headline.sections = self.sections
        headline.titles = [
            Title(
                title=old.title, raw_title=old.raw_title, seen=old.seen.isoformat(), feed=old.feed
            )
            for old in self.titles
        ]
        if self.model:
            headline.model, headline.probabilities = self.model, self.probabilities
            headline.emotion = headline.model_emotion = self.model_emotion
        if self.event:
            headline.event, headline.gravity = int(self.event[1:], 16), self.gravity
