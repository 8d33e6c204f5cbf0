"""What training and the studies measured, as tables for a command to print."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.learn.metrics import Confusion

Cell = str | int | float | None

CONFUSION_CORNER = "true \\ given"


@dataclass(frozen=True)
class ResultTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def confusion_table(name: str, confusion: Confusion) -> ResultTable:
    counts = confusion.counts.astype(int).tolist()
    rows = [[label, *row] for label, row in zip(confusion.labels, counts, strict=True)]
    header = CONFUSION_CORNER, *confusion.labels
    return ResultTable(f"Confusion on the test rows: {name}", header, rows)
