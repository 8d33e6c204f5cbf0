"""Printing results. Text from outside is never read as markup or as a control sequence."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

PIPED_WIDTH = 400


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in columns:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    say(title if table.row_count else f"{title}: none", "bold")
    if table.row_count:
        _console().print(table)
    say()


def _console() -> Console:
    console = Console()
    # Piped output is wide, so that a row stays on one line for grep.
    return console if console.is_terminal else Console(width=PIPED_WIDTH)
