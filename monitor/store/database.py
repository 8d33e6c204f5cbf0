"""Opening the database, migrating it, and its transactions."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, exc, inspect, text

from monitor.core.errors import StoreError
from monitor.core.resources import MIGRATIONS, SQLITE_PREFIX
from monitor.store.engines import postgres_engine, sqlite_engine
from monitor.store.tables import SCHEMA_VERSION, metadata
from monitor.store.write_lock import take_write_lock

LARGE_FILE_BYTES = 100 * 2**20
# A waiting writer tries for the lock at least this often.
SQLITE_RETRY_SECONDS = 0.11

# Postgres plans a cursor to give its first rows soon, but ours are read to their end.
_POSTGRES_SNAPSHOT = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL cursor_tuple_fraction = 1
"""
_OTHER_RELEASES = text("""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ '^news-monitor( [0-9]+)?$'
    AND application_name <> current_setting('application_name')
""")


class Database:
    """One writer at a time, on Postgres as on SQLite.

    That rule is what lets several processes de-duplicate headlines and raise each alert once.
    """

    def __init__(self, url: str) -> None:
        self.file = Path(url.removeprefix(SQLITE_PREFIX)) if url.startswith(SQLITE_PREFIX) else None
        self.engine = sqlite_engine(self.file) if self.file else postgres_engine(url)

    def __str__(self) -> str:
        return str(self.file or self.engine.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent snapshot that blocks nobody."""
        with self._transaction() as connection:
            connection.exec_driver_sql("BEGIN" if self.file else _POSTGRES_SNAPSHOT)
            yield connection

    @contextmanager
    def write(self, *, long: bool = False) -> Iterator[Connection]:
        """Holds the write lock, and commits unless the block raises.

        Only a migration and a copy are `long`. Anything else should end within a second.
        """
        with self._transaction() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                take_write_lock(connection, long=long)
            yield connection

    def give_way(self) -> None:
        """Call between writes that follow closely. SQLite keeps no queue of those who wait."""
        if self.file:
            time.sleep(SQLITE_RETRY_SECONDS)

    @contextmanager
    def sole_daemon(self) -> Iterator[None]:
        """Keep daemons off a SQLite file. Any number may share Postgres."""
        with ExitStack() as stack:
            if self.file:
                # filelock is slow to import, and few commands need it.
                from filelock import FileLock, Timeout

                try:
                    stack.enter_context(FileLock(f"{self.file.resolve()}.lock", timeout=0))
                except Timeout:
                    raise StoreError(
                        f"a daemon is already running on {self}. Stop it first;"
                        " only Postgres can be shared by several."
                    ) from None
            yield

    def prepare(self) -> None:
        """Bring the schema up to date. A database from a newer release is left untouched."""
        with self.read() as connection:
            version = stored_version(connection)
        if version > SCHEMA_VERSION:
            raise StoreError(
                f"{self} was written by a newer release (schema {version}; this release reads "
                f"up to {SCHEMA_VERSION}). Upgrade news-monitor; nothing was changed."
            )
        if self.file:
            self.execute_alone("PRAGMA journal_mode = WAL")
        if version != SCHEMA_VERSION:
            with self.write(long=True) as connection:
                # Another process may have migrated it while this one waited for the lock.
                if "" < stored_version(connection) < SCHEMA_VERSION and self._in_use(connection):
                    raise StoreError(
                        f"an older release is still using {self}, and would fail if it were"
                        " migrated. Stop it first; nothing was changed."
                    )
                migrate(connection, SCHEMA_VERSION)

    def _in_use(self, connection: Connection) -> bool:
        if not self.file:
            return bool(connection.scalar(_OTHER_RELEASES))
        with suppress(StoreError), self.sole_daemon():
            return False
        return True

    def verify(self, *, quick: bool = False) -> None:
        """Search a SQLite file for damage. A Postgres server checks its own pages.

        A `quick` search of a large file leaves out the headlines and their indexes.
        """
        if not self.file:
            return
        checks = ["quick_check(1)" if quick else "integrity_check(1)"]
        if quick and self.file.stat().st_size > LARGE_FILE_BYTES:
            checks = [f"quick_check({name})" for name in metadata.tables if "headline" not in name]
        with self.read() as connection:
            for check in checks:
                if (finding := str(connection.scalar(text(f"PRAGMA {check}")))) != "ok":
                    raise StoreError(f"database {self} is damaged: {finding.splitlines()[-1]}")

    def close(self) -> None:
        self.engine.dispose()

    def execute_alone(self, statement: str, *parameters: str) -> None:
        """Run a SQLite statement that cannot be part of a transaction."""
        with self._plain_errors(), self.engine.connect() as connection:
            connection.exec_driver_sql(statement, parameters)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._plain_errors(), self.engine.connect() as connection:
            yield connection
            connection.commit()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"database {self}: {cause}") from error
        except exc.TimeoutError as error:
            raise StoreError(f"database {self}: every connection is busy") from error


@contextmanager
def open_database(url: str, *, create: bool = True) -> Iterator[Database]:
    database = Database(url)
    if database.file and create:
        database.file.parent.mkdir(parents=True, exist_ok=True)
    elif database.file and not database.file.is_file():
        raise StoreError(f"there is no database at {database}")
    with closing(database):
        database.prepare()
        yield database


def stored_version(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""


def migrate(connection: Connection, version: str) -> None:
    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    settings = Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, version)
