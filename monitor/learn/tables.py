"""Results as tables, printed as Markdown or JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from monitor.cli.terminal import printable
from monitor.learn.metrics import Confusion

Cell = str | int | float | None

SCORE_HEADER = ("accuracy", "precision", "recall", "macro-F1")
# A variance of accuracies is too small for the usual three places.
_PLACES = {"variance": 5, "CPU seconds": 1}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def scores(confusion: Confusion) -> tuple[float, ...]:
    """The cells under SCORE_HEADER. Precision and recall are means over the labels."""
    precision, recall = map(confusion.macro, (confusion.precision, confusion.recall))
    return confusion.accuracy, precision, recall, confusion.macro_f1


def confusion_table(name: str, confusion: Confusion) -> Table:
    counts = confusion.counts.astype(int).tolist()
    rows = [[label, *row] for label, row in zip(confusion.labels, counts, strict=True)]
    return Table(f"Confusion on the test rows: {name}", ["true \\ given", *confusion.labels], rows)


def count_table(title: str, labels: Iterable[str]) -> Table:
    return Table(title, ["label", "rows"], Counter(labels).most_common())


def as_json(tables: Iterable[Table]) -> str:
    """A list of tables, each a title and an object a row."""
    listed = [
        {"title": each.title, "rows": [dict(zip(each.header, r, strict=True)) for r in each.rows]}
        for each in tables
    ]
    return json.dumps(listed, indent=2)


def as_markdown(tables: Iterable[Table]) -> str:
    """Tables that line up in a terminal and paste into a page."""
    return "\n\n".join(map(_markdown, tables))


def _markdown(table: Table) -> str:
    lines = [
        [_text(cell, _PLACES.get(name, 3)) for name, cell in zip(table.header, row, strict=True)]
        for row in [table.header, *table.rows]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    ruled = ("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
    return "\n".join([printable(table.title), "", *ruled])


def _text(cell: Cell, places: int) -> str:
    if isinstance(cell, float):
        return f"{cell:.{places}f}"
    return "" if cell is None else printable(str(cell)).replace("|", "\\|")
