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
    """Every row has the keys of the first."""
    if rows and connection.dialect.name == "postgresql":
        _copy(connection, table, rows)
    elif rows:
        connection.execute(table.insert(), rows)


def _copy(connection: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
    """COPY is four times as quick as INSERT, and only the driver offers it."""
    dialect, names = connection.dialect, list(rows[0])
    columns = []
    for name in names:
        values = [row[name] for row in rows]
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(convert, values) if convert else values)
    quoted = ", ".join(f'"{name}"' for name in names)
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} ({quoted}) FROM STDIN") as copy:
        for row in zip(*columns, strict=True):
            copy.write_row(row)
