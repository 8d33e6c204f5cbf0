import sqlite3
from contextlib import closing

import pytest

from monitor.core.errors import StoreError
from monitor.store import database as databases
from tests.support.stocked import on_sqlite_only


def overwrite_first_page_of(name, database):
    database.close()
    with closing(sqlite3.connect(database.file)) as connection:
        [size] = connection.execute("PRAGMA page_size").fetchone()
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        [page] = connection.execute(query, [name]).fetchone()
    with database.file.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@on_sqlite_only
@pytest.mark.parametrize("command", ["check", "status"])
def test_damage_is_named_even_where_the_command_would_not_read(install, database, command):
    overwrite_first_page_of("headline_keys", database)
    done = install.run(command, succeeds=False)
    assert any(word in done.stdout + done.stderr for word in ("damaged", "malformed"))


@on_sqlite_only
def test_a_quick_search_of_a_large_file_skips_only_the_headlines(database, monkeypatch):
    monkeypatch.setattr(databases, "LARGE_FILE_BYTES", 0)
    overwrite_first_page_of("headline_keys", database)
    database.verify(quick=True)
    overwrite_first_page_of("outbox", database)
    with pytest.raises(StoreError, match=r"damaged|malformed"):
        database.verify(quick=True)
