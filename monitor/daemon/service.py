"""Starting, reloading and stopping."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, aclosing
from datetime import timedelta

import structlog

from monitor.config import Config
from monitor.core.clock import Clock, utc_now
from monitor.core.errors import ConfigError, MonitorError
from monitor.daemon import systemd
from monitor.daemon.jobs import Jobs
from monitor.daemon.migrating import migrate_apart
from monitor.daemon.scheduler import Job, Scheduler
from monitor.daemon.startup import Setup, prepared_database, reconcile
from monitor.daemon.worker import Worker
from monitor.store.database import Database

SECONDS_TO_STOP = 4.5

log = structlog.get_logger()


class Service:
    """Runs until SIGTERM, SIGINT or `stop`. SIGHUP or `reload` reloads the config."""

    def __init__(self, load_config: Callable[[], Config], clock: Clock = utc_now) -> None:
        self._load_config, self._clock = load_config, clock
        self._setup: Setup
        self._signalled = asyncio.Event()
        self._stopping = False
        # One thread starts, reloads and stores, because memory that a thread frees serves no other.
        self._worker = Worker()
        self.dashboard_url: str | None = None

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, self.reload)
        for stop in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(stop, self._stop_in_time)
        # Starting can wait for the write lock, so it must not block the signal handlers.
        opened = ExitStack()
        try:
            database = await self._worker.run(self._start, opened)
            while not self._stopping:
                await self._run_until_replaced(database)
                # The old jobs refer to each other, and would stay until a rare full collection.
                gc.collect()
        finally:
            await self._worker.run(opened.close)
            await self._worker.aclose()
        log.info("stopped")

    def reload(self) -> None:
        self._signalled.set()

    def stop(self) -> None:
        systemd.notify("STOPPING=1")
        self._stopping = True
        self._signalled.set()

    def _stop_in_time(self) -> None:
        self.stop()
        # A write stuck on an unreachable database is rolled back, and its items are polled again.
        last_resort = threading.Timer(SECONDS_TO_STOP, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()

    def _start(self, opened: ExitStack) -> Database:
        self._setup = Setup.of(self._load_config())
        migrate_apart(self._setup.config.database)
        database = opened.enter_context(prepared_database(self._setup.config, self._clock))
        if self._setup.config.web.enabled:
            from monitor.web.server import serving

            try:
                server = serving(database, lambda: self._setup.config, self._clock)
                self.dashboard_url = opened.enter_context(server)
                log.info("dashboard is open", url=self.dashboard_url)
            except OSError as error:
                # Alerts matter more than the dashboard.
                log.error("dashboard cannot listen; carrying on without it", cause=str(error))
        return database

    async def _run_until_replaced(self, database: Database) -> None:
        setup = self._setup
        async with aclosing(Jobs(database, setup, self._worker, self._clock)) as jobs:
            scheduler = Scheduler([*jobs.timetable(), *_watchdog(self._worker)])
            feeds, model = len(setup.config.feeds), setup.classifier.version
            log.info("running", feeds=feeds, database=str(database), model=model)
            try:
                while self._setup is setup and not self._stopping:
                    systemd.notify("READY=1")
                    await self._signalled.wait()
                    self._signalled.clear()
                    if not self._stopping:
                        await self._worker.run(self._replace_setup, database)
                await jobs.finish_sending()
            finally:
                await scheduler.stop()

    def _replace_setup(self, database: Database) -> None:
        systemd.notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
        old = self._setup
        try:
            config = self._load_config()
            if (config.database, config.web) != (old.config.database, old.config.web):
                raise ConfigError("a change to `database` or [web] needs a restart")
            setup = Setup.of(config, old)
            reconcile(database, config, self._clock)
        except Exception as error:
            log.error(
                "reload refused; the old config stays in use",
                cause=str(error),
                exc_info=not isinstance(error, MonitorError),
            )
        else:
            self._setup = setup
            log.info("config reloaded")


def _watchdog(worker: Worker) -> Iterator[Job]:
    """Tells systemd that jobs advance, whether or not feeds or the database answer."""
    if patience := systemd.watchdog_seconds():

        async def prove_alive() -> bool:
            if alive := worker.seconds_in_current_call() < patience:
                systemd.notify("WATCHDOG=1")
            return alive

        yield Job("watchdog", prove_alive, timedelta(seconds=patience / 2))
