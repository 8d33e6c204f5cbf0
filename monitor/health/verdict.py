"""Whether the monitor is doing its job, for /healthz and the heartbeat."""

from datetime import date, datetime, timedelta

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import Days, format_duration, local_day
from monitor.core.errors import StoreError
from monitor.core.feed import FeedState
from monitor.core.schedule import CLOCK_SKEW, Schedule
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states, last_round
from monitor.store.history import first_run
from monitor.store.reports import issued_days

DELIVERY_OVERDUE = timedelta(minutes=15)
REPORT_OVERDUE = timedelta(hours=1)
UNHEALTHY_AFTER_A_REFUSAL = timedelta(hours=1)
FAILURES_SHOWN_FOR = timedelta(days=7)


def health(database: Database, config: Config, now: datetime) -> tuple[bool, str]:
    """Healthy or not, and why in a few words."""
    try:
        with database.read() as connection:
            latest = last_round(connection)
            feeds = feed_states(connection, config.feeds)
            undelivered = outbox.undelivered(connection, now - UNHEALTHY_AFTER_A_REFUSAL)
            overdue = _overdue_report(connection, config, now)
    except StoreError:
        return False, "the database is not answering"
    if latest is None:
        return False, "no round of polling has ended yet"
    if not config.polling.schedule.follows_on(latest.ended, now):
        return False, f"no round of polling has ended for {format_duration(now - latest.ended)}"
    for state in feeds:
        if not _is_being_polled(state, config.polling.schedule, now):
            return False, f"a feed of {state.feed.outlet} is not being polled"
    if not any(state.answering for state in feeds):
        return False, "every feed is failing"
    for message in undelivered:
        if message.state == "failed":
            return False, f"a message to {message.destination} could not be delivered"
    if any(abs(now - message.created) > DELIVERY_OVERDUE for message in undelivered):
        return False, f"a message has waited over {format_duration(DELIVERY_OVERDUE)} for delivery"
    if overdue:
        return False, f"the report on {overdue} is overdue"
    return True, "ok"


def _is_being_polled(state: FeedState, schedule: Schedule, now: datetime) -> bool:
    if state.next_poll is None or (state.last_poll or now) > now + CLOCK_SKEW:
        return False
    return now <= state.next_poll or schedule.follows_on(state.next_poll, now)


def _overdue_report(connection: Connection, config: Config, now: datetime) -> date | None:
    day = config.reports.last_day_due(now - REPORT_OVERDUE, config.timezone)
    began = first_run(connection)
    expected = config.reports.enabled and began and local_day(began, config.timezone) <= day
    return day if expected and Days(day, day) not in issued_days(connection) else None
