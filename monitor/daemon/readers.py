"""Where bodies are read: on the daemon's own thread, or in a large round on both cores."""

import asyncio
import multiprocessing
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress

from monitor.daemon.reading import CleanedFeed, prepare_process
from monitor.daemon.worker import Worker

# Fewer waiting bodies than this are read sooner than a process could start.
LARGE_QUEUE = 16
# Storing cannot keep up with more readers.
PROCESSES = 2


class Readers:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._pool: ProcessPoolExecutor | None = None
        self._queued = 0
        self._turn = asyncio.Lock()

    async def run(self, read: Callable[[], CleanedFeed]) -> CleanedFeed:
        """`read` must be picklable."""
        self._queued += 1
        try:
            # If processes cannot start or one is killed, the thread reads what they would have.
            with suppress(BrokenExecutor, OSError):
                if self._pool or self._queued >= LARGE_QUEUE:
                    self._pool = self._pool or _new_pool()
                    return await asyncio.wrap_future(self._pool.submit(read))
            # Taking turns lets each body be stored before the next is read, which saves memory.
            async with self._turn:
                return await self._worker.run(read)
        finally:
            self._queued -= 1

    async def end_processes(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            await asyncio.to_thread(pool.shutdown, cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    # A fork would inherit the locks that the daemon's threads hold, and its lock on the database.
    return ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn"), prepare_process)
