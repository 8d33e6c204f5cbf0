"""Streams of headlines with labelled events, and how well a grouping matches the labels."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from monitor.core.errors import InputError
from monitor.core.hashing import key_of
from monitor.core.resources import MODELS
from monitor.events.grouping import Arrival, EventModel, Grouper
from monitor.files.tables import read_table
from monitor.learn.results import ResultTable
from monitor.text.clean import clean_title, plain_text
from monitor.text.story import story_signature

TRAINING_LABELS = MODELS / "events-labels.tsv"
# The licence of SaudiNewsNet allows research only, so nothing that ships may learn from it.
MEASURE_ONLY = "saudi-2015"

_COLUMNS = ("outlet", "published", "title", "summary", "part", "event")


@dataclass(frozen=True, slots=True)
class StreamRow:
    arrival: Arrival
    part: str
    """The stretch of the stream that was labelled as one. Empty where there are no labels."""
    event: str
    """Empty for a headline that stands alone."""
    scored: bool
    """Whether the label is the stream's own, and not one of TRAINING_LABELS."""
    trainable: bool


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float


def label_key(outlet: str, published: str, title: str) -> str:
    """Names a row of a stream without repeating its publisher's text."""
    return f"{key_of(outlet, published, title) % 16**10:010x}"


def read_streams(folder: Path) -> list[StreamRow]:
    """The rows of every *.tsv and *.tsv.gz file in a folder, in time order."""
    labels = {row["key"]: row for row in read_columns(TRAINING_LABELS, "key", "part", "event")}
    rows: list[StreamRow] = []
    for path in sorted([*folder.glob("*.tsv"), *folder.glob("*.tsv.gz")]):
        for row in read_columns(path, *_COLUMNS):
            key = label_key(row["outlet"], row["published"], row["title"])
            label = row if row["part"] else labels.get(key, row)
            title = clean_title(row["title"])
            arrival = Arrival(
                id=len(rows),
                published=datetime.fromisoformat(row["published"]),
                outlet=row["outlet"],
                title=title,
                summary=plain_text(row["summary"]),
                story=key_of(story_signature(title)),
            )
            trainable = not path.name.startswith(MEASURE_ONLY)
            rows.append(
                StreamRow(arrival, label["part"], label["event"], bool(row["part"]), trainable)
            )
    if not any(row.part for row in rows):
        raise InputError(f"{folder} holds no stream with labelled events")
    return sorted(rows, key=lambda row: row.arrival.published)


def read_columns(path: Path, *names: str) -> list[dict[str, str]]:
    return [row.values for row in read_table(path, {name: [name] for name in names}, names)]


def by_part(rows: Iterable[StreamRow]) -> dict[str, list[StreamRow]]:
    parts = defaultdict(list)
    for row in rows:
        if row.part:
            parts[row.part].append(row)
    return dict(sorted(parts.items()))


def true_events(part: Sequence[StreamRow]) -> list[str]:
    return [row.event or f"alone {row.arrival.id}" for row in part]


def by_outlet(arrivals: Sequence[Arrival]) -> list[list[Arrival]]:
    """The batches that come of importing each outlet's archive in turn."""
    outlets = sorted({arrival.outlet for arrival in arrivals})
    return [[arrival for arrival in arrivals if arrival.outlet == outlet] for outlet in outlets]


def group(model: EventModel, batches: Iterable[Sequence[Arrival]]) -> dict[int, int]:
    """The event of each headline at the end, when batches are stored one after another."""
    grouper = Grouper(model)
    stored: dict[int, Arrival] = {}
    events: dict[int, int] = {}
    for batch in batches:
        unknown = grouper.keep(events)
        grouper.recall([stored[key] for key in unknown], [events[key] for key in unknown])
        placed = grouper.place(batch)
        for arrival, event in zip(batch, placed.events, strict=True):
            stored[arrival.id], events[arrival.id] = arrival, event
        survivors: dict[int, int] = {}
        for absorbed, survivor in reversed(placed.merged.items()):
            survivors[absorbed] = survivors.get(survivor, survivor)
        events = {key: survivors.get(event, event) for key, event in events.items()}
    return events


def score_table(title: str, trials: Iterable[tuple[EventModel, list[StreamRow]]]) -> ResultTable:
    """Each part's scores with its model, and their mean."""
    figures: dict[str, list[float]] = {}
    for model, part in trials:
        arrivals = [row.arrival for row in part]
        titles_only = [replace(arrival, summary="") for arrival in arrivals]
        in_order, *others = (
            b_cubed([events[arrival.id] for arrival in arrivals], true_events(part))
            for events in (
                group(model, batches)
                for batches in ([arrivals], [titles_only], by_outlet(arrivals))
            )
        )
        figures[part[0].part] = [*in_order, *(score.f1 for score in others)]
    figures["mean"] = [fmean(column) for column in zip(*figures.values(), strict=True)]
    header = "part", "F1", "precision", "recall", "F1, titles only", "F1, outlet by outlet"
    return ResultTable(title, header, [[name, *row] for name, row in figures.items()])


def b_cubed(found: Sequence[Hashable], true: Sequence[Hashable]) -> Score:
    """Precision is the share of a headline's found event that belongs with it, on average."""
    found_sizes, true_sizes = Counter(found), Counter(true)
    overlaps = Counter(zip(found, true, strict=True)).items()
    precision = sum(size**2 / found_sizes[event] for (event, _), size in overlaps) / len(found)
    recall = sum(size**2 / true_sizes[event] for (_, event), size in overlaps) / len(found)
    return Score(2 * precision * recall / (precision + recall), precision, recall)
