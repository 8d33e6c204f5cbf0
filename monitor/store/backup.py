"""Backing up, restoring and copying a whole database."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import literal, select

from monitor.core.errors import InputError, StoreError
from monitor.core.resources import SQLITE_PREFIX
from monitor.store.database import Database, open_database, stored_version
from monitor.store.rows import CHUNK, insert_many
from monitor.store.tables import SCHEMA_VERSION, headline_words, metadata

PARTIAL_PREFIX = ".news-monitor-backup-"


@contextmanager
def open_unmigrated(url: str) -> Iterator[Database]:
    """A database to back up. Migrating it would leave no way back from an upgrade."""
    with closing(Database(url)) as database:
        version = ""
        if not database.file or database.file.is_file():
            with database.read() as connection:
                version = stored_version(connection)
        if not version:
            raise StoreError(f"there is no database at {database}")
        # A SQLite file is copied as it is, and Postgres by this release's tables.
        if not database.file and version != SCHEMA_VERSION:
            raise StoreError(
                f"{database} has another release's schema ({version}); back it up with that"
                " release or with pg_dump. Nothing was changed."
            )
        yield database


def back_up(database: Database, file: Path) -> None:
    """Write one moment of either kind of database to a SQLite file, whole or not at all."""
    if file.exists():
        raise InputError(f"{file} already exists, and a backup never overwrites")
    file.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(file.parent, os.W_OK):
        raise InputError(f"there is no permission to write in {file.parent}")
    with _workspace(file.parent) as folder:
        partial = folder / "partial.db"
        if database.file:
            database.execute_alone("VACUUM INTO ?", str(partial))
        else:
            with open_database(f"{SQLITE_PREFIX}{partial}") as target:
                copy_all(database, target)
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.rename(file)


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    """A temporary folder. Those that killed backups have left there are removed first."""
    from filelock import FileLock, Timeout  # Importing filelock is slow.

    for abandoned in parent.glob(f"{PARTIAL_PREFIX}*"):
        with suppress(Timeout, OSError), FileLock(abandoned / "lock", timeout=0):
            shutil.rmtree(abandoned)
    with (
        TemporaryDirectory(dir=parent, prefix=PARTIAL_PREFIX) as folder,
        FileLock(f"{folder}/lock"),
    ):
        yield Path(folder)


@contextmanager
def open_backup(file: Path) -> Iterator[Database]:
    """A checked copy of a backup. Opening the file itself would migrate it, and so change it."""
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(file, Path(folder) / "backup.db"))
        # A database that was moved aside after a crash has its last writes in this log.
        if (log := file.with_name(f"{file.name}-wal")).exists():
            shutil.copyfile(log, f"{copy}-wal")
        with closing(Database(f"{SQLITE_PREFIX}{copy}")) as backup:
            try:
                with backup.read() as connection:
                    if not stored_version(connection):
                        raise InputError(f"{file} is not a backup of news-monitor")
                backup.verify()
                backup.prepare()
            except StoreError as error:
                raise InputError(str(error).replace(str(copy), str(file))) from None
            yield backup


def copy_all(source: Database, target: Database) -> None:
    """Copy one moment of a database into an empty one, in one transaction."""
    tables = [*metadata.sorted_tables, headline_words]
    with source.read() as reader, target.write(long=True) as writer:
        if any(writer.scalar(select(literal(1)).select_from(table).limit(1)) for table in tables):
            raise InputError(f"{target} is not empty; nothing was copied")
        for table in tables:
            rows = reader.execute(select(table).execution_options(yield_per=CHUNK)).mappings()
            for chunk in rows.partitions():
                insert_many(writer, table, [dict(row) for row in chunk])
