"""Where a command's result goes."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """A UTF-8 stream to a file, or to standard output for None and "-", whatever the locale."""
    if path is None or str(path) == "-":
        out = io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="")
        try:
            yield out
        finally:
            out.detach()
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
