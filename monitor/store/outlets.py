"""The outlets, each found by any spelling of its name."""

from collections.abc import Iterable
from functools import lru_cache

from sqlalchemy import Connection, select

from monitor.core.hashing import key_of
from monitor.core.outlet import Outlet
from monitor.store.rows import insert_many
from monitor.store.tables import day_tallies, episodes, headlines, outlets, silences
from monitor.text.outlets import outlet_key


@lru_cache(maxsize=4096)
def outlet_id(name: str) -> int:
    return key_of(outlet_key(name))


class KnownOutlets:
    """The stored outlets as they were when this was made, and any that it is asked for since."""

    def __init__(self, connection: Connection) -> None:
        self._by_id = {row.id: Outlet(*row) for row in connection.execute(select(outlets))}

    def __contains__(self, name: str) -> bool:
        return outlet_id(name) in self._by_id

    def named(self, name: str) -> Outlet:
        if name not in self:
            self._by_id[outlet_id(name)] = Outlet(outlet_id(name), name, outlet_key(name))
        return self._by_id[outlet_id(name)]


def add_outlets(connection: Connection, names: Iterable[str]) -> None:
    """Store the outlets that are new."""
    wanted = {outlet_id(name): name for name in names}
    stored = set(connection.scalars(select(outlets.c.id).where(outlets.c.id.in_(wanted))))
    new = [
        {"id": key, "name": name, "key_name": outlet_key(name)}
        for key, name in wanted.items()
        if key not in stored
    ]
    insert_many(connection, outlets, new)


def respell_outlets(connection: Connection, names: Iterable[str]) -> None:
    """Show stored outlets under these spellings, in their open alerts and silences too."""
    known = KnownOutlets(connection)
    for name in names:
        if (old := known.named(name).name) != name:
            for column in (outlets.c.name, episodes.c.subject, silences.c.outlet):
                connection.execute(
                    column.table.update().where(column == old).values({column: name})
                )
            connection.execute(day_tallies.delete())


def stored_outlets(connection: Connection) -> list[str]:
    """The names of the outlets that have headlines."""
    has_headlines = select(headlines.c.id).where(headlines.c.outlet_id == outlets.c.id).limit(1)
    query = select(outlets.c.name).where(has_headlines.scalar_subquery().is_not(None))
    return sorted(connection.scalars(query))
