"""Deleting the text of old headlines."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from monitor.core.query import Words, all_words_in
from monitor.core.selection import Scope
from monitor.query.forms import runs_of
from monitor.store.database import Database
from monitor.store.headlines import replace_words
from monitor.store.rows import CHUNK
from monitor.store.search import searchable
from monitor.store.tables import headline_words, headlines, labels, outbox
from monitor.store.tallies import forget_tallies
from monitor.text.normalise import word_marks

PRUNED_COLUMNS = ("title", "raw_title", "titles", "url", "summary", "sections", "tags")

_column = headlines.c
_PRUNE = (
    headlines.update()
    .where(_column.id == bindparam("row"))
    .values(dict.fromkeys(PRUNED_COLUMNS))
    # With no text a headline could never be grouped, so it becomes an event of its own.
    .values(event=func.coalesce(_column.event, _column.id))
)


def count_prunable(connection: Connection, before: datetime) -> int:
    return connection.scalar(select(func.count()).where(_prunable(before))) or 0


def prune(database: Database, before: datetime, watched: Iterable[Scope]) -> Iterator[int]:
    """Delete the text of old headlines, yielding the size of each committed batch.

    Their keys stay, so they never come back as new. So do their labels, times and the watched
    terms that they mention, so every trend stays as it was.
    """
    wanted = [words for scope in watched for words in all_words_in(scope.query)]
    last_id = 0
    while True:
        with database.read() as connection:
            batch = select(_column.id, _column.title).where(_column.id > last_id, _prunable(before))
            titles = dict(connection.execute(batch.order_by(_column.id).limit(CHUNK)).all())
            if not titles:
                break
            mentioned = _mentions(connection, wanted, titles)
            last_id = max(titles)
        with database.write() as connection:
            # The batch is checked again, because someone may have labelled a headline meanwhile.
            still = select(_column.id).where(_column.id.in_(titles), _prunable(before))
            if ids := connection.scalars(still).all():
                words = [{"rowid": each, "words": searchable(*mentioned[each])} for each in ids]
                replace_words(connection, words)
                marks = [{"row": each, "word_marks": word_marks(titles[each])} for each in ids]
                connection.execute(_PRUNE, marks)
                # Cached counts are dropped, because only watched words still find these headlines.
                times = select(_column.published).where(_column.id.in_(ids))
                forget_tallies(connection, connection.scalars(times).all())
        yield len(ids)
        database.give_way()
    with database.write() as connection:
        settled = outbox.delete().where(outbox.c.state != "waiting", outbox.c.created < before)
        connection.execute(settled)


def _mentions(
    connection: Connection, watched: Sequence[Words], ids: Collection[int]
) -> dict[int, list[str]]:
    """The forms of the watched words that each headline holds."""
    rows = connection.execute(select(headline_words).where(headline_words.c.rowid.in_(ids)))
    return defaultdict(
        list,
        {key: sorted({run.form for run in runs_of(watched, text.split())}) for key, text in rows},
    )


def _prunable(before: datetime) -> ColumnElement[bool]:
    """The old headlines, less those that people labelled, which are training data."""
    return (
        (_column.published < before)
        & _column.title.is_not(None)
        & _column.id.not_in(select(labels.c.headline_id))
    )
