"""The daemon's work under one config."""

import asyncio
from datetime import datetime, timedelta

import structlog

from monitor.alerts.live import evaluate_rules
from monitor.alerts.watchlists import with_stored_watchlists
from monitor.config import Config
from monitor.core.clock import Clock, day_start, local_day
from monitor.core.errors import DeliveryError
from monitor.core.selection import Selection
from monitor.daemon.intake import Intake
from monitor.daemon.poller import Poller
from monitor.daemon.scheduler import Job, attempt
from monitor.daemon.startup import Setup
from monitor.daemon.worker import Worker
from monitor.events.grouping import REACH
from monitor.health.verdict import health
from monitor.ingest.grouping import EventFinder
from monitor.notify import webhook
from monitor.notify.courier import Courier
from monitor.notify.destinations import Destinations
from monitor.reports.render import mail_pages
from monitor.reports.schedule import issue_due_reports
from monitor.store.database import Database
from monitor.store.feeds import last_round, record_round
from monitor.store.grouping import ungrouped
from monitor.store.tallies import cache_tallies
from monitor.wording import notices as wording

LONGEST_TICK = timedelta(seconds=2)
# Each run that lasts has a feed or a destination of its own, so this is never reached.
ANY_NUMBER = 100_000

log = structlog.get_logger()


class Jobs:
    """The jobs of the timetable, and what they share."""

    def __init__(self, database: Database, setup: Setup, urgent: Worker, clock: Clock) -> None:
        self._database, self._setup, self._config = database, setup, setup.config
        self._client, self._clock = webhook.new_client(), clock
        self._schedule = self._config.polling.schedule
        self.tick = min(self._schedule.interval / 2, LONGEST_TICK)
        # Reports and upkeep have a thread of their own, so that no alert waits for them.
        self._urgent, self._patient = urgent, Worker()
        self.intake = Intake(database, setup, self._urgent, clock)
        self.poller = Poller(database, self._config, self.intake, self._urgent, clock)
        destinations = Destinations(self._config, self._client, mail_pages)
        self._courier = Courier(database, destinations, clock)
        self._finder = EventFinder(database, setup.event_models)
        self._evaluated_round = self._schedule.round_of(clock()) - self._schedule.interval
        self._evaluated_at: datetime | None = None

    def timetable(self) -> list[Job]:
        tick, interval = self.tick, self._schedule.interval
        return [
            Job("polling", self.poller.poll_due, tick, ["rules"], ANY_NUMBER),
            Job("rules", self.rules, tick, ["delivery", "upkeep"]),
            Job("delivery", self.delivery, tick, [], ANY_NUMBER),
            Job("upkeep", self.upkeep, interval, ["reports"]),
            Job("reports", self.reports, interval, ["delivery", "heartbeat"]),
            Job("heartbeat", self.heartbeat, interval),
        ]

    async def rules(self) -> bool:
        """Evaluate the rules if a round of polling has ended since they last were."""
        ended = await self.poller.last_ended_round()
        # A round that lies ahead was evaluated before the clock was set back.
        if ended <= self._evaluated_round <= self._clock():
            return False
        return await self.end_round(ended)

    async def end_round(self, ended: datetime) -> bool:
        # The rules that need no events must run even if grouping fails.
        await attempt("rules", self._group_recent())
        self._evaluated_at = await self._urgent.run(self._evaluate)
        self._evaluated_round = ended
        return True

    async def delivery(self) -> bool:
        return await self._courier.deliver_due()

    async def upkeep(self) -> bool:
        """Group the older headlines that have no event yet, and count the finished days."""
        if not self._has_just_polled():
            return False
        config, now = await self._patient.run(self._config_in_force), self._clock()
        finder = EventFinder(self._database, self._setup.event_models)
        await self._patient.run_in_steps(finder.group_waiting(end=now - REACH))
        await self._patient.run(
            cache_tallies, self._database, config.counted_scopes, config.timezone, now
        )
        return True

    async def reports(self) -> bool:
        if not self._has_just_polled():
            return False
        await self._patient.run(self._issue_reports)
        return True

    async def heartbeat(self) -> bool:
        url = self._config.health.heartbeat()
        if not url or not self._has_just_polled():
            return False
        healthy, _ = await asyncio.to_thread(health, self._database, self._config, self._clock())
        if healthy:
            try:
                await webhook.request(self._client, "GET", url)
            except DeliveryError as error:
                log.warning("heartbeat failed", cause=str(error))
        return healthy

    async def recall_recent(self) -> None:
        """Do ahead of time the first grouping's longest step. No rules may run meanwhile."""
        await self._patient.run(self._finder.recall, self._clock() - REACH, self._clock())

    async def finish_sending(self) -> None:
        await self._courier.stop()

    async def aclose(self) -> None:
        await asyncio.gather(self._patient.aclose(), self._client.aclose())
        await attempt("polling", self.poller.close())

    async def _group_recent(self) -> None:
        latest = await self._urgent.run(self._last_round_end)
        if self._evaluated_at and (latest is None or latest < self._evaluated_at):
            # The database was restored, so the ids that the finder knows mean other headlines.
            self._finder = EventFinder(self._database, self._setup.event_models)
        await self._urgent.run_in_steps(self._finder.group_waiting(start=self._clock() - REACH))

    def _config_in_force(self) -> Config:
        return with_stored_watchlists(self._database, self._config)

    def _last_round_end(self) -> datetime | None:
        with self._database.read() as connection:
            latest = last_round(connection)
        return latest.ended if latest else None

    def _has_just_polled(self) -> bool:
        """Until it has, the feeds may hold headlines that a report would lack."""
        return self._schedule.follows_on(self._evaluated_at, self._clock())

    def _evaluate(self) -> datetime:
        now = self._clock()
        notices = evaluate_rules(
            self._database, self._config_in_force(), self._setup.classifier, now
        )
        with self._database.write() as connection:
            latest = last_round(connection)
            unbroken = latest and self._schedule.follows_on(latest.ended, now)
            record_round(connection, latest if unbroken else None, now)
        for notice in notices:
            (log.info if notice.change == "resolved" else log.warning)(
                "alert",
                rule=notice.rule,
                change=notice.change,
                severity=notice.severity,
                **({"outlet": notice.outlet} if notice.outlet else {}),
                finding=wording.sentence(notice, "en", self._config.timezone),
            )
        return now

    def _issue_reports(self) -> None:
        """A report never changes, so it waits until its headlines have their events."""
        now, zone = self._clock(), self._config.timezone
        past_days = Selection(end=day_start(local_day(now, zone), zone))
        with self._database.read() as connection:
            if ungrouped(connection, past_days, 1):
                return
        issue_due_reports(self._database, self._config_in_force(), now)
