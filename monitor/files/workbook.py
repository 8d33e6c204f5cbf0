"""The cells of an xlsx workbook, as text."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from monitor.core.errors import InputError
from monitor.text.clean import UNSTORABLE

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_PACKING_RATIO = 200


def sheets(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """For each visible sheet, its rows with their numbers."""
    with path.open("rb") as file:
        with _reading():
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if unpacked > min(MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * path.stat().st_size):
                raise InputError(f"it unpacks to {unpacked // 2**20} MiB; save it as CSV")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    yield _rows(sheet)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        # openpyxl warns of styles and extensions that it drops; only values are read here.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError("it is not a readable xlsx workbook; save it as xlsx or CSV") from error


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs record a size that would hide rows.
    rows = enumerate(sheet.iter_rows(), start=1)
    while True:
        with _reading():
            number, cells = next(rows, (0, None))
        if cells is None:
            return
        yield number, [_text(cell) for cell in cells]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        # Excel keeps times as fractions of a day, which land a little off the second.
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        timed = value.time() != datetime.min.time() or "h" in cell.number_format.lower()
        return str((value if timed else value.date()).isoformat())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # Excel writes a control character as _x000D_, and openpyxl leaves it so.
    return "" if value is None else UNSTORABLE.sub("", unescape(str(value)))
