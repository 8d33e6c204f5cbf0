"""Splitting CSV and TSV into cells, quoted or not. A stray quote never swallows the rows below."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from monitor.files.spreadsheet import unguard

# Tab first: a file of one column then keeps its commas.
DELIMITERS = ("\t", ",", ";", "|", "؛", "،")
MAX_LINES_IN_A_ROW = 500

NumberedLine = tuple[int, str]


def split_header(line: str, delimiter: str) -> list[str]:
    """The cells of a line that may be the header."""
    return next(split_rows([(0, line)], delimiter, width=1, quoted=True))[1]


def is_quoted(sample: list[NumberedLine], delimiter: str, width: int) -> bool:
    """Whether quotes are syntax. In many TSV files they are only text."""
    if delimiter != "\t" or width == 1:
        return True
    lines = (line for _, line in sample)
    try:
        for _ in csv.reader(lines, delimiter=delimiter, strict=True):
            pass
    except csv.Error as error:
        # The sample may stop inside a quoted cell.
        return "unexpected end" in str(error)
    return True


def split_rows(
    lines: Iterable[NumberedLine], delimiter: str, width: int, *, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and cells. Quotes that break the rules of CSV are text."""
    source = iter(lines)
    ahead: deque[NumberedLine] = deque()
    used = 0

    def row_lines(first: str) -> Iterator[str]:
        nonlocal used
        yield first
        while used < MAX_LINES_IN_A_ROW:
            if used == len(ahead):
                if (following := next(source, None)) is None:
                    return
                ahead.append(following)
            used += 1
            yield ahead[used - 1][1]

    while numbered := ahead.popleft() if ahead else next(source, None):
        number, line = numbered
        cells = line.rstrip("\r\n").split(delimiter)
        if quoted and '"' in line:
            used = 0
            parsed = _parse_quoted(row_lines(line), delimiter)
            # Two stray quotes on complete rows of a TSV look like one cell of several lines.
            last = ahead[used - 1][1] if used and delimiter == "\t" else ""
            stray = 1 < width == len(cells) == last.count("\t") + 1
            if parsed is not None and not stray:
                cells = parsed
                for _ in range(used):
                    ahead.popleft()
        yield number, [unguard(cell) for cell in cells]


def _parse_quoted(lines: Iterator[str], delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return None
