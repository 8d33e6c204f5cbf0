"""Writing a file whole or not at all, and where a command's result goes."""

import errno
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TextIO
from uuid import uuid4


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """A UTF-8 stream to a file, or to standard output for None and "-", whatever the locale."""
    with replacing(path) if path and str(path) != "-" else nullcontext(sys.stdout.buffer) as file:
        out = io.TextIOWrapper(file, "utf-8", newline="")
        try:
            yield out
        finally:
            out.detach()


def json_on_one_line(text: str) -> str:
    """Escape the three line breaks that JSON allows in a string. Many readers split at them."""
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, check: Callable[[Path], object] | None = None) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file once the block ends and `check` accepts a draft."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.partial")
    try:
        # This file has no name, so a process that is killed while writing leaves nothing behind.
        with tempfile.TemporaryFile(dir=target.parent) as spool:
            yield spool
            spool.seek(0)
            with draft.open("xb") as file:
                _copy_permissions(target, draft)
                shutil.copyfileobj(spool, file)
                file.flush()
                os.fsync(file.fileno())
        if check:
            check(draft)
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise OSError(error.errno, error.strerror, str(path)) from error
        shutil.copyfile(draft, target)  # A file mounted in a container can only be overwritten.
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    # There may be no old file, and only root may give a file away.
    with suppress(FileNotFoundError, PermissionError):
        shutil.copymode(old, new)
        status = old.stat()
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
