"""How a command gets its config and its database. The slow imports wait until one asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.config import Config
    from monitor.store.database import Database


def read_config(path: Path | None) -> "Config":
    from monitor.config import load_config

    return load_config(path)


@contextmanager
def opened(config: "Config", *, create: bool = True) -> Iterator[tuple["Database", "Config"]]:
    """The config's database, and the config with the watchlists that are stored there."""
    from monitor.alerts.watchlists import with_stored_watchlists
    from monitor.store.database import open_database

    with open_database(config.database, create=create) as database:
        yield database, with_stored_watchlists(database, config)
