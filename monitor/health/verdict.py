"""Whether the monitor is doing its job, for /healthz and the heartbeat."""

from datetime import datetime, timedelta

from monitor.config import Config
from monitor.core.clock import format_duration
from monitor.core.errors import StoreError
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states, last_round

DELIVERY_OVERDUE = timedelta(minutes=15)
UNHEALTHY_AFTER_A_REFUSAL = timedelta(hours=1)
FAILURES_SHOWN_FOR = timedelta(days=7)


def health(database: Database, config: Config, now: datetime) -> tuple[bool, str]:
    """Healthy or not, and why in a few words."""
    try:
        with database.read() as connection:
            latest = last_round(connection)
            feeds = feed_states(connection, config.feeds)
            undelivered = outbox.undelivered(connection, now - UNHEALTHY_AFTER_A_REFUSAL)
    except StoreError:
        return False, "the database is not answering"
    if latest is None:
        return False, "no round of polling has ended yet"
    if not config.polling.schedule.follows_on(latest.ended, now):
        return False, f"no round of polling has ended for {format_duration(now - latest.ended)}"
    if not any(state.answering for state in feeds):
        return False, "every feed is failing"
    for message in undelivered:
        if message.state == "failed":
            return False, f"a message to {message.destination} could not be delivered"
    if any(now - message.created > DELIVERY_OVERDUE for message in undelivered):
        return False, f"a message has waited over {format_duration(DELIVERY_OVERDUE)} for delivery"
    return True, "ok"
