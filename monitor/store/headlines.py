"""Writing headlines, and finding them by their keys."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from monitor.store.rows import chunks, insert_many, next_id
from monitor.store.scope import searchable
from monitor.store.tables import Headline, headline_keys, headline_words, headlines, labels

_OWNERS = select(headline_keys).where(headline_keys.c.key.in_(bindparam("keys", expanding=True)))


def next_headline_id(connection: Connection) -> int:
    return next_id(connection, headlines)


def count_headlines(connection: Connection) -> int:
    """Ids have no gaps, and rows are never deleted."""
    return next_headline_id(connection) - 1


def key_owners(connection: Connection, keys: Iterable[int]) -> dict[int, int]:
    """The id of the headline that each known key identifies."""
    return {
        key: owner
        for chunk in chunks(keys)
        for key, owner in connection.execute(_OWNERS, {"keys": chunk}).all()
    }


def by_ids(connection: Connection, ids: Iterable[int]) -> dict[int, Headline]:
    return {
        row.id: row._asdict()
        for chunk in chunks(ids)
        for row in connection.execute(select(headlines).where(headlines.c.id.in_(chunk)))
    }


def by_keys(connection: Connection, keys: Iterable[int]) -> dict[int, Headline]:
    """Keys of one headline share one dict."""
    owners = key_owners(connection, keys)
    rows = by_ids(connection, set(owners.values()))
    return {key: rows[owner] for key, owner in owners.items()}


def assign_keys(
    connection: Connection, owners: Mapping[int, int], maybe_taken: Iterable[int]
) -> None:
    for chunk in chunks(maybe_taken):
        connection.execute(headline_keys.delete().where(headline_keys.c.key.in_(chunk)))
    rows = [{"key": key, "headline_id": owner} for key, owner in owners.items()]
    insert_many(connection, headline_keys, rows)


def corrected(connection: Connection, ids: Collection[int]) -> set[int]:
    """Those of the headlines that a person has labelled."""
    query = select(labels.c.headline_id).where(labels.c.headline_id.in_(list(ids)))
    return set(connection.scalars(query)) if ids else set()


def add(connection: Connection, rows: Sequence[Headline]) -> None:
    insert_many(connection, headlines, rows)
    insert_many(connection, headline_words, [_indexed(row) for row in rows])


def replace(connection: Connection, rows: Sequence[Headline]) -> None:
    update(connection, rows, [name for name in headlines.c.keys() if name != "id"])  # noqa: SIM118
    replace_words(connection, [_indexed(row) for row in rows])


def update(connection: Connection, rows: Sequence[Headline], columns: Sequence[str]) -> None:
    if rows:
        connection.execute(
            headlines.update().where(headlines.c.id == bindparam("row")),
            [{"row": row["id"], **{name: row[name] for name in columns}} for row in rows],
        )


def replace_words(connection: Connection, indexed: Sequence[Mapping[str, Any]]) -> None:
    for chunk in chunks(row["rowid"] for row in indexed):
        connection.execute(headline_words.delete().where(headline_words.c.rowid.in_(chunk)))
    insert_many(connection, headline_words, [row for row in indexed if row["words"]])


def count_labelled_by_others(connection: Connection, model: str) -> int:
    return connection.scalar(select(func.count()).where(_by_another_model(model))) or 0


def labelled_by_others(
    connection: Connection, model: str, after: int, limit: int
) -> list[Headline]:
    column = headlines.c
    query = (
        select(column.id, column.title, column.emotion, column.published)
        .where(column.id > after, _by_another_model(model))
        .order_by(column.id)
        .limit(limit)
    )
    return [row._asdict() for row in connection.execute(query)]


def _by_another_model(model: str) -> ColumnElement[bool]:
    return (headlines.c.model != model) & headlines.c.title.is_not(None)


def _indexed(row: Headline) -> dict[str, Any]:
    return {"rowid": row["id"], "words": searchable(row["title"], row["summary"])}
