"""Setting up the process, before anything slow is imported."""

import os
import signal
import sys

# These make glibc give freed memory back, which keeps the daemon about 15 MB smaller.
ALLOCATOR_SETTINGS = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "131072"}


def use_one_thread_for_matrices() -> None:
    """Ours are small. With one core busy, threads that wait for each other are ten times slower."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def prepare_to_run() -> None:
    # Until the daemon listens for it, SIGHUP would end the process.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    if "--once" not in sys.argv and not ALLOCATOR_SETTINGS.keys() <= os.environ.keys():
        # glibc reads its settings only at start, so the process restarts. Values already set stay.
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**ALLOCATOR_SETTINGS, **os.environ})
