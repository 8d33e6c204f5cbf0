import asyncio
from datetime import timedelta

import pytest
import time_machine
from structlog.testing import capture_logs

from monitor.core.clock import DAY, utc_now
from monitor.daemon.scheduler import Job, Scheduler

TICK = timedelta(milliseconds=20)


def announcing(runs, name, **settings):
    async def run():
        runs.put_nowait(name)
        return True

    return Job(name, run, **settings)


@pytest.mark.parametrize("step", [365 * DAY, -365 * DAY])
def test_jobs_go_on_when_the_clock_steps(step):
    async def go():
        runs = asyncio.Queue()
        scheduler = Scheduler([announcing(runs, "tick", every=TICK)])
        await runs.get()
        with time_machine.travel(utc_now() + step):
            async with asyncio.timeout(60):
                for _ in range(runs.qsize() + 3):
                    await runs.get()
            await scheduler.stop()

    asyncio.run(go())


def test_a_job_starts_its_followers_outlives_a_failure_and_stops_in_silence(caplog):
    async def fail():
        raise OSError("disk full")

    async def go():
        runs = asyncio.Queue()
        scheduler = Scheduler(
            [
                announcing(runs, "first", every=TICK, then=["follower"]),
                announcing(runs, "follower", every=DAY),
                Job("failing", fail, DAY),
                Job("endless", asyncio.Event().wait, DAY),
            ]
        )
        for _ in range(3):
            while await runs.get() != "follower":
                pass
        await scheduler.stop()

    with capture_logs() as logged:
        asyncio.run(go())
    assert [(each["job"], each["cause"]) for each in logged] == [("failing", "disk full")]
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
