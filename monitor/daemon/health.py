"""Whether the monitor is doing its job, for /healthz, /metrics and the heartbeat."""

from datetime import datetime, timedelta

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest

from monitor.alerts.live import current_shares
from monitor.clock import format_duration
from monitor.config import Config
from monitor.errors import StoreError
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.episodes import recent_episodes
from monitor.store.feeds import feed_health, last_round
from monitor.store.headlines import next_headline_id

DELIVERY_OVERDUE = timedelta(minutes=15)
FAILURES_SHOWN_FOR = timedelta(days=7)


def health(database: Database, config: Config, now: datetime) -> tuple[bool, str]:
    """Healthy or not, and why in a few words."""
    try:
        with database.read() as connection:
            latest = last_round(connection)
            feeds = feed_health(connection, config.feeds)
            waiting = outbox.undelivered(connection, failed_since=now)
    except StoreError:
        return False, "the database is not answering"
    if latest is None:
        return False, "no round of polling has ended yet"
    if not config.polling.schedule.follows_on(latest.ended, now):
        return False, f"no round of polling has ended for {format_duration(now - latest.ended)}"
    if not any(state.answering for state in feeds):
        return False, "every feed is failing"
    if any(now - message.created > DELIVERY_OVERDUE for message in waiting):
        return False, f"a message has waited over {format_duration(DELIVERY_OVERDUE)} for delivery"
    return True, "ok"


def metrics(database: Database, config: Config, now: datetime) -> bytes:
    """Prometheus text. Read from the database, so every daemon and `serve` report the same."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="news_monitor", registry=registry)

    gauge("healthy", "1 if /healthz answers 200.").set(health(database, config, now)[0])
    with database.read() as connection:
        gauge("headlines", "Headlines ever stored.").set(next_headline_id(connection) - 1)
        if latest := last_round(connection):
            ended = gauge("last_round_timestamp_seconds", "When the last round of polling ended.")
            ended.set(latest.ended.timestamp())

        up = gauge("feeds_up", "Feeds whose last poll succeeded.", "outlet", "feed")
        for state in feed_health(connection, config.feeds):
            up.labels(state.feed.outlet, state.feed.address).inc(state.answering)

        share = gauge("share", "A rule's present share; absent with no data.", "rule", "outlet")
        stories = gauge("window_stories", "Stories in a rule's window.", "rule", "outlet")
        for current in current_shares(connection, config, now):
            names = (current.rule.name, current.outlet or "")
            stories.labels(*names).set(current.tally.total)
            if current.share is not None:
                share.labels(*names).set(current.share)

        firing = gauge("alerts_firing", "Open episodes.", "rule", "severity")
        for episode in recent_episodes(connection, now):
            if episode.started:
                firing.labels(episode.rule, episode.severity).inc()

        messages = gauge("undelivered", "Waiting, or failed this week.", "destination", "state")
        for message in outbox.undelivered(connection, now - FAILURES_SHOWN_FOR):
            messages.labels(message.destination, message.state).inc()
    return generate_latest(registry)
