"""What a report reads beyond the counts: the titles of stories, and which models labelled them."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from monitor.core.emotions import Emotion
from monitor.store.selection import LISTED
from monitor.store.tables import headlines

_column = headlines.c


def _between(start: datetime, end: datetime) -> ColumnElement[bool]:
    return (_column.published >= start) & (_column.published < end)


def story_titles(
    connection: Connection,
    emotions: Collection[Emotion],
    start: datetime,
    end: datetime,
    one_in: int = 1,
) -> list[str]:
    """One title for each story with these emotions, or for one story in so many."""
    rows = connection.execute(
        select(_column.story, _column.title)
        .where(_between(start, end), _column.emotion.in_(emotions), _column.story % one_in == 0)
        .where(LISTED)
        .order_by(_column.published, _column.id)
    )
    return list({row.story: row.title for row in rows}.values())


def model_changed(
    connection: Connection, start: datetime, end: datetime, *, thorough: bool
) -> bool:
    """Whether several models labelled this time. The quick test compares only its two ends."""
    models = select(_column.model).where(_between(start, end), _column.model.is_not(None))
    first = connection.scalar(models.order_by(_column.published).limit(1))
    if thorough and first:
        return connection.scalar(models.where(_column.model != first).limit(1)) is not None
    return bool(first != connection.scalar(models.order_by(_column.published.desc()).limit(1)))
