"""Migrating in a process of its own, so that Alembic does not stay in the daemon's memory."""

import subprocess
import sys
from contextlib import closing, suppress

from monitor.core.errors import StoreError
from monitor.store.database import Database, open_database, stored_version
from monitor.store.tables import SCHEMA_VERSION


def migrate_apart(url: str) -> None:
    """Reports no failure, because opening the database afterwards meets the same one."""
    with suppress(StoreError), closing(Database(url)) as database, database.read() as connection:
        if stored_version(connection) >= SCHEMA_VERSION:
            return
    # The URL may hold a password, which must not show in the list of processes.
    command = [sys.executable, "-P", "-m", __name__]
    subprocess.run(command, input=url.encode(), capture_output=True, check=False)


if __name__ == "__main__":
    with open_database(sys.stdin.buffer.read().decode()):
        pass
