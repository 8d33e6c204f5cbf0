"""CSV and TSV, quoted or not. A stray quote never swallows the rows below it."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from itertools import chain, islice, tee

from monitor.files.lines import MAX_LINE_CHARACTERS
from monitor.files.spreadsheet import unguard

# Tab comes first, so that a file of one column keeps its commas.
DELIMITERS = ("\t", ",", ";", "|", "؛", "،")
MAX_LINES_IN_A_ROW = 500

NumberedLine = tuple[int, str]

csv.field_size_limit(MAX_LINE_CHARACTERS)


def header_cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line that may be the header."""
    return next(read_rows([(0, line)], delimiter, width=1, quoted=True))[1]


def is_quoted(sample: list[NumberedLine], delimiter: str, width: int) -> bool:
    """Whether quotes are syntax. In many TSV files they are only text."""
    try:
        if delimiter == "\t" and width > 1:
            list(csv.reader((line for _, line in sample), delimiter=delimiter, strict=True))
    except csv.Error as error:
        return "unexpected end" in str(error)  # The sample may stop inside a quoted cell.
    return True


def read_rows(
    lines: Iterable[NumberedLine], delimiter: str, width: int, *, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and cells. Quotes that break the rules of CSV are text."""
    (remaining,) = tee(lines, 1)  # A copy of a tee reads ahead without using up its lines.
    while numbered := next(remaining, None):
        number, line = numbered
        cells = next(csv.reader([line], delimiter=delimiter, quoting=csv.QUOTE_NONE))
        if quoted and '"' in line:
            with suppress(csv.Error):
                cells, remaining = _quoted_row(line, copy(remaining), delimiter, width)
        yield number, [unguard(cell) for cell in cells]


def _quoted_row(
    first: str, below: Iterator[NumberedLine], delimiter: str, width: int
) -> tuple[list[str], Iterator[NumberedLine]]:
    """The row that starts on a line, and the lines after that row. Raises csv.Error."""
    lines = chain([first], (line for _, line in islice(below, MAX_LINES_IN_A_ROW)))
    cells = next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    # Two stray quotes on complete rows of a TSV look like one cell of several lines.
    is_complete = delimiter == "\t" and 1 < width == first.count("\t") + 1
    if is_complete and any("\t" in cell and len(cell.splitlines()) > 1 for cell in cells):
        raise csv.Error("a quoted cell holds other rows")
    return cells, below
