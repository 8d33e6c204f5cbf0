"""What must be ready before polling starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import structlog

from monitor.config import Config
from monitor.core.errors import ConfigError
from monitor.emotion.classifier import Classifier
from monitor.ingest.grouping import EventModels
from monitor.store import feeds as store
from monitor.store.database import Database, open_database

# More would gain little on batches this small, and a server may have dozens of cores.
MODEL_THREADS = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class Setup:
    """A config that is known to work, with its models loaded."""

    config: Config
    classifier: Classifier
    event_models: EventModels

    @classmethod
    def of(cls, config: Config, old: "Setup | None" = None) -> "Setup":
        if not config.feeds:
            raise ConfigError("the config lists no feeds: add a [[feeds]] section")
        config.health.heartbeat()
        for webhook in config.webhooks:
            webhook.signing_key.reveal()
            if webhook.address() is None:
                log.warning(
                    "webhook has no URL; alerts will show only in the log and in status",
                    webhook=webhook.name,
                    variable=webhook.url.env,
                )
        classifier = Classifier(config.model, threads=MODEL_THREADS)
        return cls(config, classifier, old.event_models if old else EventModels())


@contextmanager
def prepared_database(config: Config, now: datetime) -> Iterator[Database]:
    with open_database(config.database) as database, database.sole_daemon():
        register_feeds(database, config, now)
        yield database


def register_feeds(database: Database, config: Config, now: datetime) -> None:
    """Make every working feed due now."""
    with database.write() as connection:
        store.register(connection, config.feeds, now)
        if database.file:
            # No other daemon can hold a lease on this file.
            store.lease(
                connection,
                [state.id for state in store.feed_states(connection, config.feeds)],
                None,
            )
