"""Backing up, copying and pruning."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import ColumnElement, Connection, func, literal, select

from monitor.core.errors import InputError, StoreError
from monitor.core.resources import SQLITE_PREFIX
from monitor.store.database import Database, open_database, stored_version
from monitor.store.headlines import replace_words
from monitor.store.rows import CHUNK, insert_many
from monitor.store.search import searchable, words_match
from monitor.store.tables import headline_words, headlines, labels, metadata, outbox

PRUNED_COLUMNS = ("title", "raw_title", "titles", "url", "summary", "sections", "tags")


def back_up(database: Database, file: Path) -> None:
    """Write one moment of either kind of database to a SQLite file, whole or not at all."""
    if file.exists():
        raise InputError(f"{file} already exists, and a backup never overwrites")
    file.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(file.parent, os.W_OK):
        raise InputError(f"there is no permission to write in {file.parent}")
    with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        partial = Path(folder) / "partial.db"
        if database.file:
            database.execute_alone("VACUUM INTO ?", str(partial))
        else:
            with open_database(f"{SQLITE_PREFIX}{partial}") as target:
                copy_all(database, target)
        partial.rename(file)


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


def count_prunable(connection: Connection, before: datetime) -> int:
    return connection.scalar(select(func.count()).where(_prunable(before))) or 0


def prune(database: Database, before: datetime, watched_terms: Collection[str]) -> Iterator[int]:
    """Delete the text of old headlines, yielding the size of each committed batch.

    Their keys stay, so they never come back as new. So do their labels, times and the watched
    terms that they mention, so every trend stays as it was.
    """
    last_id = 0
    while True:
        with database.write() as connection:
            batch = select(headlines.c.id).where(headlines.c.id > last_id, _prunable(before))
            ids = connection.scalars(batch.order_by(headlines.c.id).limit(CHUNK)).all()
            if not ids:
                connection.execute(
                    outbox.delete().where(outbox.c.state != "waiting", outbox.c.created < before)
                )
                return
            mentioned = defaultdict(list)
            for term in watched_terms:
                query = select(headline_words.c.rowid).where(
                    words_match(connection, [term]), headline_words.c.rowid.between(ids[0], ids[-1])
                )
                for row_id in connection.scalars(query):
                    mentioned[row_id].append(term)
            replace_words(
                connection, [{"rowid": each, "words": searchable(*mentioned[each])} for each in ids]
            )
            connection.execute(
                headlines.update()
                .where(headlines.c.id.in_(ids))
                .values(dict.fromkeys(PRUNED_COLUMNS))
                # With no text it could never be grouped, so it becomes an event of its own.
                .values(event=func.coalesce(headlines.c.event, headlines.c.id))
            )
        last_id = ids[-1]
        yield len(ids)


def _prunable(before: datetime) -> ColumnElement[bool]:
    """People's labels are training data, so what they labelled is kept."""
    return (
        (headlines.c.published < before)
        & headlines.c.title.is_not(None)
        & headlines.c.id.not_in(select(labels.c.headline_id))
    )
