"""CSV that opens right in Excel and in which outside text cannot become a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TextIO

# A leading apostrophe keeps a formula from running. A formula that already starts with
# apostrophes gets one more, so that reading can always remove exactly one.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def write_csv(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Stream rows to `out`, which must be UTF-8 and opened with `newline=""`.

    Pass numbers as numbers: only text is guarded. None is an empty cell.
    """
    out.write("\ufeff")  # Without this mark, Excel assumes the system's legacy encoding.
    write_rows(out, chain([header], rows))


def write_rows(out: TextIO, rows: Iterable[Sequence[object]]) -> None:
    """Continue a table that `write_csv` began."""
    csv.writer(out).writerows(map(_guard, row) for row in rows)


def unguard(cell: str) -> str:
    """The text that `write_csv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
