"""The export format: written by `export`, and read back whole by `import`."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TextIO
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

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.share import story_name
from monitor.files.spreadsheet import write_csv
from monitor.ingest.labelling import PROBABILITY_COLUMNS
from monitor.sources.dates import YEARS
from monitor.store.export import Label
from monitor.store.scope import topics_of
from monitor.store.tables import Headline
from monitor.text.clean import MAX_TITLE_CHARACTERS

FIELDS = (
    *("outlet", "title", "url", "published", "emotion", "precision", "first_seen", "story"),
    *("summary", "sections", "tags", "raw_title", "titles", "labels", "model", "model_emotion"),
)
_LISTS = ("sections", "tags", "titles", "labels")

_to_json = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode

Exported = Iterable[tuple[Headline, list[Label]]]


def write_json_lines(out: TextIO, headlines: Exported, zone: ZoneInfo) -> None:
    for headline, labels in headlines:
        record = _record(headline, labels, zone)
        shares = zip(EMOTIONS, (headline[name] for name in PROBABILITY_COLUMNS), strict=True)
        record["probabilities"] = dict(shares) if headline["model"] else None
        # Valid in JSON as they are, but many programs would break the line at them.
        line = _to_json(record).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        out.write(line.replace("\x85", "\\u0085") + "\n")


def write_table(out: TextIO, headlines: Exported, zone: ZoneInfo) -> None:
    def cells(headline: Headline, labels: list[Label]) -> list[object]:
        record = _record(headline, labels, zone)
        record |= {name: _to_json(record[name]) if record[name] else "" for name in _LISTS}
        return [*record.values(), *(headline[name] for name in PROBABILITY_COLUMNS)]

    write_csv(out, (*FIELDS, *PROBABILITY_COLUMNS), (cells(*each) for each in headlines))


def _record(headline: Headline, labels: list[Label], zone: ZoneInfo) -> dict[str, Any]:
    return {name: headline.get(name) for name in FIELDS} | {
        "published": headline["published"].astimezone(zone).isoformat(),
        "first_seen": headline["first_seen"].astimezone(zone).isoformat(),
        # As text: JavaScript and spreadsheets round 64-bit numbers.
        "story": story_name(headline["story"]),
        "titles": headline["titles"] or [],
        "labels": labels,
    }


def _plausible(moment: datetime) -> datetime:
    if moment.year not in YEARS:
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
    precision: Literal["time", "date", "seen", "unknown"]
    first_seen: _Time
    raw_title: _Text
    sections: Json[list[_Text]] = []
    titles: Json[list[_Title]] = []
    labels: Json[list[_Label]] = []
    model: _Text | None = None
    model_emotion: Emotion | None = None
    probabilities: Json[dict[Emotion, _Probability]] = {}

    @classmethod
    def read(cls, cells: Mapping[str, str]) -> Self:
        """Raises ValueError naming the column at fault."""
        values = {name: cell for name, cell in cells.items() if cell}
        if PROBABILITY_COLUMNS[0] in values:
            shares = (cells[name].replace(",", ".") for name in PROBABILITY_COLUMNS)
            values["probabilities"] = _to_json(dict(zip(EMOTIONS, shares, strict=True)))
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

    def columns(self, tags: Iterable[str]) -> Headline:
        """The stored columns that it sets."""
        titles = [dict(title) | {"seen": title.seen.isoformat()} for title in self.titles]
        columns: Headline = {
            "published": self.published,
            "precision": self.precision,
            "first_seen": self.first_seen,
            "raw_title": self.raw_title,
            "sections": self.sections,
            "topics": topics_of([*self.sections, *tags]),
            "titles": titles or None,
        }
        if self.model:
            columns |= {f"p_{emotion}": share for emotion, share in self.probabilities.items()}
            columns |= dict.fromkeys(("emotion", "model_emotion"), self.model_emotion)
            columns["model"] = self.model
        return columns
