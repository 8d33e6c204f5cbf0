"""Stored titles that rules need besides their counts."""

from sqlalchemy import Connection, select

from monitor.core.selection import Selection
from monitor.store.selection import LISTED, conditions
from monitor.store.tables import headlines

_column = headlines.c


def labelled_by_other_models(
    connection: Connection, selection: Selection, model: str
) -> dict[int, str]:
    """The titles whose emotion another model gave, and no person changed."""
    query = select(_column.id, _column.title).where(
        LISTED,
        _column.model != model,
        _column.emotion == _column.model_emotion,
        *conditions(connection, selection),
    )
    return {row.id: row.title for row in connection.execute(query)}


def first_titles(connection: Connection, selection: Selection) -> dict[int, str]:
    """The title that each retitled headline arrived with."""
    query = select(_column.id, _column.titles).where(
        _column.titles.is_not(None), *conditions(connection, selection)
    )
    return {key: titles[0]["title"] for key, titles in connection.execute(query) if titles}
