"""A thread that makes one blocking call at a time, so that the event loop stays free."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Worker:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "worker")
        self._busy_since: float | None = None

    async def run(self, call: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        def timed() -> Result:
            self._busy_since = time.monotonic()
            try:
                return call(*arguments)
            finally:
                self._busy_since = None

        return await asyncio.get_running_loop().run_in_executor(self._executor, timed)

    async def run_in_steps(self, steps: Iterator[object]) -> None:
        """Between two steps, other calls get their turn and the work can be cancelled."""
        while await self.run(next, steps, None) is not None:
            pass

    def seconds_in_current_call(self) -> float:
        since = self._busy_since
        return 0 if since is None else time.monotonic() - since

    async def aclose(self) -> None:
        """Finish the current call and drop the rest."""
        await asyncio.to_thread(self._executor.shutdown, cancel_futures=True)
