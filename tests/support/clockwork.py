"""The daemon's real jobs in this process, run tick by tick on a clock that the test turns."""

import asyncio
from contextlib import contextmanager
from datetime import timedelta

from monitor.daemon.jobs import Jobs
from monitor.daemon.startup import Setup, prepared_database, reconcile
from monitor.daemon.worker import Worker
from monitor.health.verdict import health


class Clockwork:
    def __init__(self, runner, config, now):
        self.runner, self.config, self.now = runner, config, now
        self.database = self.jobs = None
        self.worker = Worker()

    def tick(self, after=timedelta(0), *, skip=()):
        """Run each job to its end, and then deliver what the reports have queued."""
        self.now += after
        timetable = {job.name: job for job in self.jobs.timetable() if job.name not in skip}
        for name in (*timetable, *timetable.keys() & {"delivery"}):
            self.runner.run(timetable[name].run())

    def reload(self, setup):
        reconcile(self.database, setup.config, self.clock)
        self.runner.run(self.jobs.aclose())
        self.begin(setup)

    def begin(self, setup):
        self.config, self.jobs = setup.config, Jobs(self.database, setup, self.worker, self.clock)

    def clock(self):
        return self.now

    def health(self):
        return health(self.database, self.config, self.now)[1]


@contextmanager
def running(config, now, setup=None):
    with prepared_database(config, lambda: now) as database, asyncio.Runner() as runner:
        daemon = Clockwork(runner, config, now)
        daemon.database = database
        daemon.begin(setup or Setup.of(config))
        try:
            yield daemon
        finally:
            runner.run(daemon.jobs.aclose())
            runner.run(daemon.worker.aclose())
