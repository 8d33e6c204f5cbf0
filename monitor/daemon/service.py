"""Starting, reloading and stopping."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, timedelta

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.errors import ConfigError, MonitorError, StoreError
from monitor.daemon import systemd
from monitor.daemon.memory import share_one_heap
from monitor.daemon.rounds import Rounds, open_rounds
from monitor.daemon.startup import Setup, prepared_database, register_feeds
from monitor.daemon.worker import Worker
from monitor.store.database import Database

LONGEST_TICK = timedelta(seconds=2)
SECONDS_TO_STOP = 4.5
SECONDS_BETWEEN_CLOCK_CHECKS = 20

log = structlog.get_logger()


class Service:
    """Runs until SIGTERM, SIGINT or `stop`. SIGHUP reloads the config."""

    def __init__(self, load_config: Callable[[], Config]) -> None:
        share_one_heap()
        self._load_config = load_config
        self._setup = Setup.of(load_config())
        self._worker = Worker()
        self._signalled = asyncio.Event()
        self._stopping = False
        self._ticked = time.monotonic()
        self.dashboard_url: str | None = None

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, self._signalled.set)
        for stop in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(stop, self._stop_in_time)
        with prepared_database(self._setup.config) as database, self._dashboard(database):
            try:
                while not self._stopping:
                    await self._run_until_replaced(database)
            finally:
                await self._worker.close()
        log.info("stopped")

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

    async def _run_until_replaced(self, database: Database) -> None:
        setup, config = self._setup, self._setup.config
        async with open_rounds(database, config, setup.classifier, self._worker) as rounds:
            scheduler = self._schedule(rounds, config)
            log.info(
                "running",
                feeds=len(config.feeds),
                database=str(database),
                model=setup.classifier.version,
            )
            systemd.notify("READY=1")
            while self._setup is setup and not self._stopping:
                if await self._wait_for_signal_or_clock_change():
                    # Everything is due by the old clock, and would wait for it to come round.
                    log.warning("the clock was set back; polling starts afresh")
                    with suppress(StoreError):
                        await asyncio.to_thread(register_feeds, database, config)
                    break
                if not self._stopping:
                    systemd.notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
                    await asyncio.to_thread(self._reload, database)
                    systemd.notify("READY=1")
            scheduler.shutdown()

    async def _wait_for_signal_or_clock_change(self) -> bool:
        """True if it was the clock."""
        before = utc_now()
        while (now := utc_now()) >= before:
            before = now
            with suppress(TimeoutError):
                await asyncio.wait_for(self._signalled.wait(), SECONDS_BETWEEN_CLOCK_CHECKS)
                self._signalled.clear()
                return False
        return True

    def _schedule(self, rounds: Rounds, config: Config) -> AsyncIOScheduler:
        async def tick() -> None:
            # Shielded: shutting the scheduler down must not lose feeds that have just been leased.
            await asyncio.shield(rounds.tick())
            self._ticked = time.monotonic()

        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        seconds = min(config.polling.interval / 2, LONGEST_TICK).total_seconds()
        scheduler.add_job(tick, "interval", seconds=seconds, next_run_time=utc_now())
        if patience := systemd.watchdog_seconds():
            scheduler.add_job(self._prove_alive, "interval", [patience], seconds=patience / 2)
        scheduler.start()
        return scheduler

    async def _prove_alive(self, patience: float) -> None:
        """Alive means that jobs advance, whether or not feeds or the database answer."""
        overdue = time.monotonic() - self._ticked - LONGEST_TICK.total_seconds()
        if max(overdue, self._worker.seconds_in_current_job()) < patience:
            systemd.notify("WATCHDOG=1")

    def _reload(self, database: Database) -> None:
        old = self._setup.config
        try:
            config = self._load_config()
            if (config.database, config.web) != (old.database, old.web):
                raise ConfigError("a change to `database` or [web] needs a restart")
            setup = Setup.of(config)
            register_feeds(database, config)
        except Exception as error:
            log.error(
                "reload refused; the old config stays in use",
                cause=str(error),
                exc_info=not isinstance(error, MonitorError),
            )
        else:
            self._setup = setup
            log.info("config reloaded")

    @contextmanager
    def _dashboard(self, database: Database) -> Iterator[None]:
        with ExitStack() as stack:
            if self._setup.config.web.enabled:
                from monitor.web.server import serving

                try:
                    server = serving(database, lambda: self._setup.config)
                    self.dashboard_url = stack.enter_context(server)
                    log.info("dashboard is open", url=self.dashboard_url)
                except OSError as error:
                    # Alerts matter more than the dashboard.
                    log.error("dashboard cannot listen; carrying on without it", cause=str(error))
            yield
