"""Joining the dashboard's watchlists to the config's."""

from monitor.config import Config, Watchlist
from monitor.store.database import Database
from monitor.store.watchlists import stored_watchlists


def with_stored_watchlists(database: Database, config: Config) -> Config:
    """The config as it is in force now. Of two watchlists with one name, the config's holds."""
    taken = {watchlist.name for watchlist in config.watchlists}
    with database.read() as connection:
        stored = [
            Watchlist(name=name, query=each.query, alert=each.alert)
            for name, each in stored_watchlists(connection).items()
            if name not in taken
        ]
    return config.model_copy(update={"watchlists": (*config.watchlists, *stored)})
