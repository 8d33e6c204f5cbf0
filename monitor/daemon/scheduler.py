"""Running named jobs on APScheduler."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TypeVar

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor.core.clock import utc_now
from monitor.core.errors import MonitorError

Result = TypeVar("Result")

log = structlog.get_logger()


@dataclass(frozen=True)
class Job:
    """Looks in the database for what is due and does it, so a missed run loses nothing."""

    name: str
    run: Callable[[], Awaitable[bool]]
    """Returns whether it did anything."""
    every: timedelta
    then: Sequence[str] = ()
    """The jobs that run at once when this one has done something."""
    most_at_once: int = 1


async def attempt(name: str, work: Awaitable[Result]) -> Result | None:
    """Logs a failure, so that the daemon outlives a database restart or a full disk."""
    try:
        return await work
    except (MonitorError, OSError) as error:
        log.error("work postponed", job=name, cause=str(error))
    except Exception:
        log.exception("internal error", job=name)
    return None


class _Every(BaseTrigger):  # type: ignore[misc]
    """Counts from now. APScheduler's own interval lists every run that a clock step has skipped."""

    def __init__(self, period: timedelta) -> None:
        self.period = period

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.period


class Scheduler:
    def __init__(self, jobs: Sequence[Job]) -> None:
        """Starts every job at once."""
        self._running: set[asyncio.Task[object] | None] = set()
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        for job in jobs:
            self._scheduler.add_job(
                self._run,
                _Every(job.every),
                [job],
                id=job.name,
                name=job.name,
                max_instances=job.most_at_once,
                next_run_time=utc_now(),
            )
        self._scheduler.start()
        self._running.add(asyncio.create_task(self._follow_the_clock(min(j.every for j in jobs))))

    async def stop(self) -> None:
        self._scheduler.pause()
        # A run that was submitted a moment ago has to begin before it can be cancelled.
        await asyncio.sleep(0)
        running = list(filter(None, self._running))
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        self._scheduler.shutdown()

    async def _follow_the_clock(self, tick: timedelta) -> None:
        """After the clock is set back, APScheduler would wait for it to come round again."""
        while True:
            await asyncio.sleep(tick.total_seconds())
            for job in self._scheduler.get_jobs():
                if job.next_run_time > utc_now() + job.trigger.period:
                    job.modify(next_run_time=utc_now())

    async def _run(self, job: Job) -> None:
        self._running.add(task := asyncio.current_task())
        # APScheduler would log a cancelled run as a failure.
        with suppress(asyncio.CancelledError):
            if await attempt(job.name, job.run()):
                for name in job.then:
                    self._scheduler.modify_job(name, next_run_time=utc_now())
        self._running.discard(task)
