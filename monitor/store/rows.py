"""Small helpers for writing and looking up many rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, TableClause, func, select

CHUNK = 2_000

Value = TypeVar("Value")


def chunks(values: Iterable[Value], size: int = CHUNK) -> Iterator[list[Value]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def next_id(connection: Connection, table: Table) -> int:
    """The next free id. It stays free only inside `Database.write`."""
    return int(connection.scalar(select(func.max(table.c.id))) or 0) + 1


def insert_one(connection: Connection, table: Table, **values: Any) -> int:
    row_id = next_id(connection, table)
    connection.execute(table.insert(), {"id": row_id, **values})
    return row_id


def insert_many(
    connection: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]
) -> None:
    if rows:
        connection.execute(table.insert(), rows)
