import os
import signal
import subprocess
import sys
import threading

import pytest

from monitor.files.output import open_output, write_whole


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    return path


def files_beside(path):
    return {file.name: file.read_text() for file in path.parent.iterdir()}


def test_a_failure_midway_leaves_the_old_file_and_nothing_else(old):
    with pytest.raises(ZeroDivisionError), open_output(old) as out:
        out.writelines(str(1 / number) for number in range(-100_000, 1))
    assert files_beside(old) == {"out.csv": "old"}


def test_so_does_being_killed_midway(old):
    script = f"""
import os, pathlib, signal
from monitor.files.output import replacing
with replacing(pathlib.Path({str(old)!r})) as file:
    file.write(b"new" * 100_000)
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert files_beside(old) == {"out.csv": "old"}


def test_a_replaced_file_keeps_its_permissions_and_its_links(old):
    old.chmod(0o600)
    (link := old.with_name("link.csv")).symlink_to(old)
    write_whole(link, b"new")
    assert files_beside(old) == {"out.csv": "new", "link.csv": "new"}
    assert old.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write_whole, args=[pipe, b"new"]).start()
    assert pipe.read_bytes() == b"new"


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.csv"), open_output(tmp_path / "no/out.csv"):
        pass
