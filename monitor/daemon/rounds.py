"""The daemon's work under one config: rounds of polling, rules, delivery and reports."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Hashable
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any, TypeVar

import httpx
import structlog

from monitor.alerts.live import evaluate_rules
from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.errors import DeliveryError, MonitorError
from monitor.daemon.intake import Claimed, Intake
from monitor.daemon.memory import release_freed_memory
from monitor.daemon.poller import Poller
from monitor.daemon.worker import Worker
from monitor.emotion.classifier import Classifier
from monitor.health.verdict import health
from monitor.notify import webhook
from monitor.notify.courier import Courier
from monitor.notify.destinations import Destinations
from monitor.reports.render import mail_pages
from monitor.sources.fetch import Fetcher
from monitor.store import feeds as store
from monitor.store.database import Database
from monitor.store.tallies import cache_tallies
from monitor.wording import notices as wording

SECONDS_TO_FINISH_SENDING = 2.5

Name = TypeVar("Name", bound=Hashable)

log = structlog.get_logger()


class Rounds:
    def __init__(self, poller: Poller, client: httpx.AsyncClient, model: Classifier) -> None:
        self._poller, self._client, self._model = poller, client, model
        self._database, self._config, self._worker = poller.database, poller.config, poller.worker
        self._schedule = self._config.polling.schedule
        self._courier = Courier(self._database, Destinations(self._config, client, mail_pages))
        self._evaluated = self._schedule.round_of(utc_now()) - self._schedule.interval
        self._polls: dict[int, asyncio.Task[None]] = {}
        self._deliveries: dict[str, asyncio.Task[None]] = {}
        self._chores: dict[Hashable, asyncio.Task[None]] = {}
        self._stopping = asyncio.Event()
        self._looking = asyncio.Lock()

    async def run_once(self) -> bool:
        """Poll every feed, evaluate, and deliver what is due. False if every feed failed."""
        claimed = self._poller.claim(None)
        answered = await asyncio.gather(*map(self._poller.poll, claimed))
        self._evaluate()
        due = self._courier.due(utc_now())
        await asyncio.gather(*(self._courier.drain(name, self._stopping) for name in due))
        await self._send_heartbeat()
        return any(answered)

    async def tick(self) -> None:
        """Start whatever is due, without waiting for it."""
        await _logging_failure(self._look())

    async def stop(self) -> None:
        self._stopping.set()
        async with self._looking:
            unfinished = list(self._polls)
            cancelled = [*self._polls.values(), *self._chores.values()]
            sending = list(self._deliveries.values())
        for task in cancelled:
            task.cancel()
        # A message cut off on its way would be sent again after the restart.
        if sending:
            await asyncio.wait(sending, timeout=SECONDS_TO_FINISH_SENDING)
        for task in sending:
            task.cancel()
        await asyncio.gather(*cancelled, *sending, return_exceptions=True)
        if unfinished:
            await _logging_failure(self._worker.run(self._release, unfinished))

    async def _look(self) -> None:
        async with self._looking:
            if self._stopping.is_set():
                return
            now = utc_now()
            due, earliest = await asyncio.to_thread(self._poller.due, now, set(self._polls))
            ended = self._schedule.last_ended_round(earliest, now)
            if ended > self._evaluated and "round" not in self._chores:
                self._start(self._chores, "round", self._end_round(ended))
            for claimed in await asyncio.to_thread(self._poller.claim, due) if due else ():
                self._start(self._polls, claimed.state.id, self._poll(claimed))
            await self._start_deliveries()

    async def _poll(self, claimed: Claimed) -> None:
        await self._poller.poll(claimed)
        del self._polls[claimed.state.id]
        if not self._polls:
            # The round may be over, and an alert should not wait for the next tick.
            self._start(self._chores, object(), self._look())

    async def _end_round(self, ended: datetime) -> None:
        await self._worker.run(self._evaluate)
        self._evaluated = ended
        await self._start_deliveries()
        self._start(self._chores, "heartbeat", self._send_heartbeat())
        self._start(self._chores, "housekeeping", asyncio.to_thread(self._housekeeping))

    async def _start_deliveries(self) -> None:
        for name in await asyncio.to_thread(self._courier.due, utc_now()):
            self._start(self._deliveries, name, self._courier.drain(name, self._stopping))

    def _evaluate(self) -> None:
        notices = evaluate_rules(self._database, self._config, self._model, utc_now())
        with self._database.write() as connection:
            now = utc_now()
            latest = store.last_round(connection)
            unbroken = latest and self._schedule.follows_on(latest.ended, now)
            store.record_round(connection, latest if unbroken else None, now)
        for notice in notices:
            (log.info if notice.change == "resolved" else log.warning)(
                "alert",
                rule=notice.rule,
                change=notice.change,
                severity=notice.severity,
                **({"outlet": notice.outlet} if notice.outlet else {}),
                finding=wording.sentence(notice, "en", self._config.timezone),
            )

    def _housekeeping(self) -> None:
        # `run --once` writes no report, and should not pay for importing what does.
        from monitor.reports.schedule import issue_due_reports

        cache_tallies(self._database, self._config.counted_scopes, self._config.timezone, utc_now())
        issue_due_reports(self._database, self._config, utc_now())
        release_freed_memory()

    async def _send_heartbeat(self) -> None:
        url = self._config.health.heartbeat()
        if url and (await asyncio.to_thread(health, self._database, self._config, utc_now()))[0]:
            try:
                await webhook.request(self._client, "GET", url)
            except DeliveryError as error:
                log.warning("heartbeat failed", cause=str(error))

    def _release(self, ids: list[int]) -> None:
        with self._database.write() as connection:
            store.lease(connection, ids, None)

    def _start(
        self,
        running: dict[Name, asyncio.Task[None]],
        name: Name,
        job: Coroutine[Any, Any, None],
    ) -> None:
        """Run a job in the background, unless one of that name is running."""
        if name in running or self._stopping.is_set():
            job.close()
            return

        def forget(task: asyncio.Task[None]) -> None:
            job.close()
            if running.get(name) is task:
                del running[name]

        running[name] = asyncio.create_task(_logging_failure(job))
        running[name].add_done_callback(forget)


@asynccontextmanager
async def open_rounds(
    database: Database, config: Config, classifier: Classifier, worker: Worker
) -> AsyncIterator[Rounds]:
    polling = config.polling
    async with (
        Fetcher(polling.timeout.total_seconds(), polling.connections_per_host) as fetcher,
        webhook.new_client() as client,
    ):
        poller = Poller(database, config, fetcher, Intake(database, config, classifier), worker)
        rounds = Rounds(poller, client, classifier)
        try:
            yield rounds
        finally:
            await rounds.stop()


async def _logging_failure(job: Coroutine[Any, Any, None]) -> None:
    """The daemon outlives a database restart or a full disk: what failed is still due."""
    try:
        await job
    except (MonitorError, OSError) as error:
        log.error("work postponed", cause=str(error))
    except Exception:
        log.exception("internal error")
