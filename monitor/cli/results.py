"""Printing what was measured: tables that paste into a Markdown page, or JSON."""

import json
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text
from tabulate import tabulate

from monitor.cli.options import TableFormat
from monitor.cli.terminal import printable
from monitor.learn.heat_map import shaded_cells
from monitor.learn.metrics import Confusion
from monitor.learn.results import Cell, ResultTable

# A variance of accuracies is too small for the usual three decimals.
_DECIMALS = {"variance": 5} | dict.fromkeys(
    ["CPU seconds", "old, %", "new, %", "drift, points", "learnt, %"], 1
)


def print_results(
    tables: Iterable[ResultTable], output_format: TableFormat = TableFormat.TEXT
) -> None:
    if output_format is TableFormat.JSON:
        print(json.dumps([{"title": t.title, "rows": t.records()} for t in tables], indent=2))
    else:
        print("\n\n".join(map(_markdown, tables)))


def print_heat_map(confusion: Confusion) -> None:
    table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, show_header=False)
    for line in shaded_cells(confusion):
        table.add_row(
            *(Text(text, f"{ink} on {fill}", justify="right") for text, ink, fill in line)
        )
    Console().print(table)


def _markdown(table: ResultTable) -> str:
    lines = [list(map(_text, table.header, row)) for row in [table.header, *table.rows]]
    ruled = tabulate(lines, "firstrow", "github", disable_numparse=True)
    return f"{printable(table.title)}\n\n{ruled}"


def _text(column: str, cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.{_DECIMALS.get(column, 3)}f}"
    return "" if cell is None else printable(str(cell)).replace("|", "\\|")
