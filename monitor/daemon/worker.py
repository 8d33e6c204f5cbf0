"""The one thread that parses, classifies and evaluates, so that the event loop stays free."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Worker:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "worker")
        self._busy_since: float | None = None

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        def timed() -> Result:
            self._busy_since = time.monotonic()
            try:
                return job(*arguments)
            finally:
                self._busy_since = None

        return await asyncio.get_running_loop().run_in_executor(self._executor, timed)

    def seconds_in_current_job(self) -> float:
        since = self._busy_since
        return 0 if since is None else time.monotonic() - since

    async def close(self) -> None:
        """Finish the current job and drop the rest."""
        await asyncio.to_thread(self._executor.shutdown, cancel_futures=True)
