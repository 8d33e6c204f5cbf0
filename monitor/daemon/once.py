"""`run --once`: each of the daemon's jobs, one time."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from monitor.config import Config
from monitor.core.clock import Clock, utc_now
from monitor.core.errors import MonitorError
from monitor.daemon.jobs import Jobs
from monitor.daemon.scheduler import attempt
from monitor.daemon.startup import Setup, prepared_database
from monitor.daemon.worker import Worker
from monitor.store.database import Database


def run_once(config: Config, clock: Clock = utc_now) -> None:
    """Raises MonitorError if every feed failed, or if a job did."""
    setup = Setup.of(config)
    with prepared_database(config, clock) as database:
        asyncio.run(_each_job(database, setup, clock))


async def _each_job(database: Database, setup: Setup, clock: Clock) -> None:
    async with aclosing(Worker()) as worker, aclosing(Jobs(database, setup, worker, clock)) as jobs:
        answered = await _poll_all(jobs)
        steps: list[tuple[str, Callable[[], Awaitable[bool]]]] = [
            ("rules", lambda: jobs.end_round(clock())),
            ("delivery", jobs.delivery),
            ("upkeep", jobs.upkeep),
            ("reports", jobs.reports),
            ("delivery", jobs.delivery),
            ("heartbeat", jobs.heartbeat),
        ]
        failed = [name for name, step in steps if await attempt(name, step()) is None]
    if failed:
        raise MonitorError(f"the {failed[0]} job failed; the log has the cause")
    if not answered:
        raise MonitorError("every feed failed")


async def _poll_all(jobs: Jobs) -> bool:
    tick = jobs.tick.total_seconds()
    polling = asyncio.create_task(jobs.poller.poll_all())
    news = asyncio.create_task(jobs.intake.found_news.wait())
    await asyncio.wait([polling, news], timeout=tick, return_when=asyncio.FIRST_COMPLETED)
    if news.done():
        # This keeps one core busy while other processes read the feeds.
        await attempt("rules", jobs.recall_recent())
    news.cancel()
    # The alerts of the feeds that have answered do not wait for a slow host.
    while not (await asyncio.wait([polling], timeout=tick))[0]:
        if await attempt("rules", jobs.rules()):
            await attempt("delivery", jobs.delivery())
    return await polling
