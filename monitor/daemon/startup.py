"""What must be ready before polling starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

import structlog

from monitor.config import Config
from monitor.core.clock import Clock
from monitor.core.errors import ConfigError, MonitorError
from monitor.emotion.classifier import SHIPPED_MODEL, Classifier
from monitor.ingest.grouping import EventModels
from monitor.notify.destinations import verify_address
from monitor.reports.render import FORMATS
from monitor.store import feeds as store
from monitor.store import future
from monitor.store.database import Database, open_database

# More would gain little on batches this small, and a server may have dozens of cores.
MODEL_THREADS = 2
# By a clock that has not been set, everything stored would seem to lie in the future.
EARLIEST_YEAR = 2026

log = structlog.get_logger()


@dataclass(frozen=True)
class Setup:
    """A config that is known to work, with its models loaded."""

    config: Config
    classifier: Classifier
    event_models: EventModels
    model_file: object
    """Differs when the model's file does, so that a reload need not load the same one again."""

    @classmethod
    def of(cls, config: Config, old: "Setup | None" = None) -> "Setup":
        if not config.feeds:
            raise ConfigError("the config lists no feeds: add a [[feeds]] section")
        config.health.heartbeat()
        for webhook in config.webhooks:
            webhook.signing_key.reveal()
            if not verify_address(webhook):
                log.warning(
                    "webhook has no URL; alerts will show only in the log and in status",
                    webhook=webhook.name,
                    variable=webhook.url.env,
                )
        path = config.model or SHIPPED_MODEL
        file = path.is_file() and (path, path.stat().st_ctime_ns)
        if old and old.model_file == file:
            return replace(old, config=config)
        classifier = Classifier(path, threads=MODEL_THREADS)
        return cls(config, classifier, old.event_models if old else EventModels(), file)


@contextmanager
def prepared_database(config: Config, clock: Clock) -> Iterator[Database]:
    with open_database(config.database) as database, database.sole_daemon():
        reconcile(database, config, clock)
        yield database


def reconcile(database: Database, config: Config, clock: Clock) -> None:
    """Make the database agree with the config and the clock, and every working feed due now."""
    if (now := clock()).year < EARLIEST_YEAR:
        raise MonitorError(f"the clock says {now:%Y-%m-%d}, so it has not been set")
    with database.write() as connection:
        # Another daemon may have written while this one waited for the lock.
        now = clock()
        future.bring_back_work(connection, now, config.polling.schedule.lease)
        store.register(connection, config.feeds, now)
        if database.file:
            # No other daemon can hold a lease on this file.
            ids = [state.id for state in store.feed_states(connection, config.feeds)]
            store.lease(connection, ids, None)
    _undo_a_clock_that_was_ahead(database, config, clock())


def _undo_a_clock_that_was_ahead(database: Database, config: Config, now: datetime) -> None:
    with database.read() as connection:
        if not future.clock_was_ahead(connection, now):
            return
    # The history goes last, since it is what shows after a crash that there is more to undo.
    future.bring_back_headlines(database, now)
    with database.write() as connection:
        for days in future.bring_back_history(connection, now, config.timezone):
            log.warning("report withdrawn; the clock was ahead when it was issued", days=days.name)
            for extension in FORMATS:
                (config.reports.folder / f"{days.name}{extension}").unlink(missing_ok=True)
