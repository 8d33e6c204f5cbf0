"""/metrics."""

from datetime import datetime

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest

from monitor.alerts.current import current_shares, open_alerts
from monitor.config import Config
from monitor.health.verdict import FAILURES_SHOWN_FOR, health
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states, last_round
from monitor.store.headlines import count_headlines


def metrics(database: Database, config: Config, now: datetime) -> bytes:
    """Prometheus text. Read from the database, so every daemon and `serve` report the same."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="news_monitor", registry=registry)

    gauge("healthy", "1 if /healthz answers 200.").set(health(database, config, now)[0])
    with database.read() as connection:
        gauge("headlines", "Headlines ever stored.").set(count_headlines(connection))
        if latest := last_round(connection):
            ended = gauge("last_round_timestamp_seconds", "When the last round of polling ended.")
            ended.set(latest.ended.timestamp())

        up = gauge("feeds_up", "Feeds whose last poll succeeded.", "outlet", "feed")
        for state in feed_states(connection, config.feeds):
            up.labels(state.feed.outlet, state.feed.address).inc(state.answering)

        share = gauge("share", "A rule's present share; absent with no data.", "rule", "outlet")
        stories = gauge("window_stories", "Stories in a rule's window.", "rule", "outlet")
        for current in current_shares(connection, config, now):
            names = (current.rule.name, current.outlet or "")
            stories.labels(*names).set(current.tally.total)
            if current.share is not None:
                share.labels(*names).set(current.share)

        firing = gauge("alerts_firing", "Open episodes.", "rule", "severity")
        for episode, _ in open_alerts(connection, now):
            if episode.started:
                firing.labels(episode.rule, episode.severity).inc()

        messages = gauge("undelivered", "Waiting, or failed this week.", "destination", "state")
        for message in outbox.undelivered(connection, now - FAILURES_SHOWN_FOR):
            messages.labels(message.destination, message.state).inc()
    return generate_latest(registry)
