"""`run --once`: each of the daemon's jobs, one time."""

import asyncio

from monitor.config import Config
from monitor.core.clock import Clock, utc_now
from monitor.daemon.jobs import open_jobs
from monitor.daemon.startup import Setup, prepared_database
from monitor.store.database import Database


def run_once(config: Config, clock: Clock = utc_now) -> bool:
    """False if every feed failed."""
    setup = Setup.of(config)
    with prepared_database(config, clock()) as database:
        return asyncio.run(_each_job(database, setup, clock))


async def _each_job(database: Database, setup: Setup, clock: Clock) -> bool:
    async with open_jobs(database, setup, clock) as jobs:
        answered = await jobs.poller.poll_all()
        await jobs.end_round(clock())
        await jobs.delivery()
        await jobs.upkeep()
        await jobs.heartbeat()
    return answered
