"""What a report reads beyond the counts: the titles of stories, and which models labelled them."""

from sqlalchemy import Connection, select

from monitor.core.selection import Selection
from monitor.store.selection import LISTED, conditions
from monitor.store.tables import headlines

_column = headlines.c


def story_titles(connection: Connection, selection: Selection, one_in: int = 1) -> list[str]:
    """One title for each selected story, or for one story in so many."""
    rows = connection.execute(
        select(_column.story, _column.title)
        .where(LISTED, _column.story % one_in == 0, *conditions(connection, selection))
        .order_by(_column.published, _column.id)
    )
    return list({row.story: row.title for row in rows}.values())


def model_changed(connection: Connection, period: Selection, *, thorough: bool) -> bool:
    """Whether several models labelled a period. The quick test compares only its two ends."""
    labelled = (_column.model.is_not(None), *conditions(connection, period))
    models = select(_column.model).where(*labelled)
    first = connection.scalar(models.order_by(_column.published).limit(1))
    if thorough and first:
        return connection.scalar(models.where(_column.model != first).limit(1)) is not None
    return bool(first != connection.scalar(models.order_by(_column.published.desc()).limit(1)))
