"""Small helpers for writing and looking up many rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, TableClause, func, select

CHUNK = 2_000

Value = TypeVar("Value")


def chunks(values: Iterable[Value], size: int = CHUNK) -> Iterator[list[Value]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def next_id(connection: Connection, table: Table) -> int:
    """Only safe inside `Database.write`."""
    return int(connection.scalar(select(func.max(table.c.id))) or 0) + 1


def insert_one(connection: Connection, table: Table, **values: Any) -> int:
    row_id = next_id(connection, table)
    connection.execute(table.insert(), {"id": row_id, **values})
    return row_id


def insert_many(
    connection: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]
) -> None:
    """Every row has the keys of the first.

    This goes to the driver: SQLAlchemy offers no COPY, and its work on each row costs as much as
    SQLite's own.
    """
    if not rows:
        return
    dialect, columns = connection.dialect, [each for each in table.c if each.name in rows[0]]
    names = ", ".join(f'"{each.name}"' for each in columns)
    target = f"{table.name} ({names})"
    by_column = []
    for each in columns:
        values = map(itemgetter(each.name), rows)
        convert = each.type.dialect_impl(dialect).bind_processor(dialect)
        by_column.append(map(convert, values) if convert else values)
    converted = list(zip(*by_column, strict=True))
    if dialect.name == "sqlite":
        places = ", ".join("?" * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({places})", converted)
    else:
        driver: Any = connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in converted:
                copy.write_row(row)
