"""The daemon's real jobs in this process, run tick by tick on a clock that the test turns."""

import asyncio
from contextlib import contextmanager
from datetime import timedelta

from monitor.daemon.jobs import Jobs
from monitor.daemon.startup import Setup, prepared_database
from monitor.daemon.worker import Worker
from monitor.health.verdict import health


class Clockwork:
    def __init__(self, runner, config, now):
        self.runner, self.config, self.now = runner, config, now
        self.database = self.jobs = None

    def tick(self, after=timedelta(0), *, skip=()):
        """Run each job to its end, and then deliver what the reports have queued."""
        self.now += after
        timetable = {job.name: job for job in self.jobs.timetable() if job.name not in skip}
        for name in (*timetable, *timetable.keys() & {"delivery"}):
            self.runner.run(timetable[name].run())

    def health(self):
        return health(self.database, self.config, self.now)[1]


@contextmanager
def running(config, now):
    with asyncio.Runner() as runner, prepared_database(config, now) as database:
        daemon, worker = Clockwork(runner, config, now), Worker()
        daemon.database = database
        daemon.jobs = Jobs(database, Setup.of(config), worker, lambda: daemon.now)
        try:
            yield daemon
        finally:
            runner.run(daemon.jobs.aclose())
            runner.run(worker.aclose())
