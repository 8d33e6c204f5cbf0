"""The one reader of tabular files: CSV, TSV, JSON Lines and xlsx, as people really save them."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from monitor.core.errors import InputError
from monitor.files import delimited
from monitor.files.delimited import NumberedLine
from monitor.files.header import HEADER_SEARCH_LINES, Columns, Layout
from monitor.files.lines import line_batches
from monitor.text.clean import UNSTORABLE

QUOTING_SAMPLE_LINES = 5_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_REMARK = re.compile(r"\s*(?:#|//|```|$)")

BadRowHandler = Callable[[int, str], None]


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    """The line, or the row of the sheet, where it begins."""
    values: dict[str, str]
    """Every column asked for, under the caller's name; empty where the file has none."""
    others: dict[str, str]
    """The remaining columns, under their own headers."""


def read_table(
    path: Path,
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    on_bad_row: BadRowHandler | None = None,
) -> Iterator[TableRow]:
    """Stream a file's rows, leaving out blank ones. Cells lose the space around them.

    `columns` maps each name to the header spellings accepted beside the name itself, best first.
    `required` may map a name to the option that would do in place of that column.
    A row that cannot be split raises InputError, unless `on_bad_row` takes its line and cause.
    """
    wanted, refuse = Columns(columns, required), on_bad_row or _stop
    try:
        if path.is_fifo() or path.is_char_device():
            raise InputError("it is a pipe, which can be read only once; save it to a file")
        with path.open("rb") as file:
            magic = file.read(len(_ZIP))
        if magic == _OLD_EXCEL:
            raise InputError("it is an old or password-protected workbook; save it as xlsx or CSV")
        read = _read_workbook if magic == _ZIP else _read_text
        yield from read(path, wanted, refuse)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from error


def _stop(line: int, cause: str) -> None:
    raise InputError(f"line {line}: {cause}")


def _read_workbook(path: Path, columns: Columns, refuse: BadRowHandler) -> Iterator[TableRow]:
    from monitor.files import workbook  # Importing openpyxl is slow.

    complaints, found = [], False
    for rows in workbook.sheets(path):
        top = list(islice(rows, HEADER_SEARCH_LINES))
        try:
            index, layout = columns.choose(cells for _, cells in top)
        except InputError as complaint:
            complaints.append(complaint)
            continue
        found = True
        # In a sheet, cells past the header are notes, and no sign that the row has shifted.
        below = ((n, cells[: len(layout.header)]) for n, cells in chain(top[index + 1 :], rows))
        yield from _rows(below, layout, columns, refuse)
    if not found:
        raise complaints[0] if complaints else InputError("it has no visible sheet")


def _read_text(path: Path, columns: Columns, refuse: BadRowHandler) -> Iterator[TableRow]:
    lines = _lines(path)
    top = list(islice(lines, QUOTING_SAMPLE_LINES))
    first = next((line for _, line in top if not _REMARK.match(line)), "").lstrip()
    if first.startswith("{"):
        yield from _read_json(_json_lines(chain(top, lines), refuse), columns, refuse)
    elif re.match(r"\[\s*(\{|\]|$)", first):
        yield from _read_json(_json_array(chain(top, lines)), columns, refuse)
    else:
        index, layout = columns.choose(
            delimited.header_cells(line, delimiter)
            for _, line in top[:HEADER_SEARCH_LINES]
            for delimiter in delimited.DELIMITERS
        )
        above, which = divmod(index, len(delimited.DELIMITERS))
        delimiter, width, top = delimited.DELIMITERS[which], len(layout.header), top[above + 1 :]
        quoted = delimited.is_quoted(top, delimiter, width)
        rows = delimited.read_rows(chain(top, lines), delimiter, width, quoted=quoted)
        yield from _rows(rows, layout, columns, refuse)


def _lines(path: Path) -> Iterator[NumberedLine]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        yield from enumerate(chain.from_iterable(line_batches(file)), start=1)


def _rows(
    rows: Iterable[tuple[int, list[str]]], layout: Layout, columns: Columns, refuse: BadRowHandler
) -> Iterator[TableRow]:
    header = [cell.strip() for cell in layout.header]
    width = len(header)
    fence = ["```", *[""] * (width - 1)]  # A table copied from a chat ends with this line.
    for line, raw in rows:
        cells = [cell.strip(" \t\r\n\xa0\ufeff") for cell in raw] + [""] * (width - len(raw))
        if any(cells[width:]):
            refuse(line, f"it has {len(cells)} cells and the header has {width}; check its quotes")
        elif any(cells) and cells not in (header, fence):
            yield _row(line, cells, layout, columns)


def _row(line: int, cells: list[str], layout: Layout, columns: Columns) -> TableRow:
    values = dict.fromkeys(columns.spellings, "")
    for name, at in layout.known.items():
        values[name] = cells[at]
    return TableRow(line, values, {name: cells[at] for name, at in layout.others.items()})


def _json_lines(
    lines: Iterable[NumberedLine], refuse: BadRowHandler
) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        if not _REMARK.match(text := line.removeprefix("\ufeff")):
            try:
                yield number, json.loads(text)
            except (ValueError, RecursionError):
                refuse(number, "it is not one complete JSON object")


def _json_array(lines: Iterable[NumberedLine]) -> Iterator[tuple[int, object]]:
    try:
        return enumerate(json.loads("".join(line for _, line in lines)), start=1)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error


def _read_json(
    records: Iterable[tuple[int, object]], columns: Columns, refuse: BadRowHandler
) -> Iterator[TableRow]:
    layout_of = lru_cache(maxsize=64)(columns.layout)
    for line, record in records:
        if not isinstance(record, dict):
            refuse(line, "it is not a JSON object")
        elif record:
            layout = layout_of(tuple(record))
            if columns.missing(layout):
                refuse(line, columns.complaint(layout))
            else:
                yield _row(line, [_json_text(value) for value in record.values()], layout, columns)


def _json_text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return UNSTORABLE.sub("", text).strip()
