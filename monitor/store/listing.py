"""Reading stored headlines: by id, a page at a time, or as a stream."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select

from monitor.core.clock import INSTANT
from monitor.core.emotions import EMOTIONS
from monitor.core.headline import Headline
from monitor.core.selection import Selection
from monitor.store.rows import CHUNK, chunks
from monitor.store.selection import LISTED, OUTLET, WITH_OUTLETS, conditions
from monitor.store.tables import headlines

SEARCHED_FIRST = 4_000
OLDEST_EXAMINED = 50

_column = headlines.c
_HEADLINES = select(headlines, OUTLET).select_from(WITH_OUTLETS)


class Position(NamedTuple):
    """A place in the order of headlines. Later arrivals do not shift what follows it."""

    published: datetime
    id: int


def by_ids(connection: Connection, ids: Iterable[int]) -> dict[int, Headline]:
    return {
        row.id: _headline(row)
        for chunk in chunks(ids)
        for row in connection.execute(_HEADLINES.where(_column.id.in_(chunk)))
    }


def find_headline(connection: Connection, headline_id: int) -> Headline | None:
    """The headline, or None if it is not stored or has been pruned."""
    headline = by_ids(connection, [headline_id]).get(headline_id)
    return headline if headline and not headline.pruned else None


def newest_headlines(
    connection: Connection, selection: Selection, limit: int, before: Position | None = None
) -> list[Headline]:
    earlier: list[ColumnElement[bool]] = [LISTED]
    if before:
        end = min(before.published + INSTANT, selection.end or before.published + INSTANT)
        selection = replace(selection, end=end)
        earlier.append((_column.published < before.published) | (_column.id < before.id))

    def newest(part: Selection) -> Sequence[int]:
        found = select(_column.id, _column.published).where(*earlier, *conditions(connection, part))
        rows = found.cte()
        if part.scope.query:
            # This hides the limit, or Postgres would test every headline in turn for a rare word.
            rows = rows.prefix_with("MATERIALIZED", dialect="postgresql")
        newest_first = select(rows.c.id).order_by(rows.c.published.desc(), rows.c.id.desc())
        return connection.scalars(newest_first.limit(limit)).all()

    # A common word fills the page from the latest headlines, which saves sorting all its matches.
    latest = _latest_part(connection, selection) if selection.scope.query else None
    ids = newest(latest) if latest else []
    if len(ids) < limit:
        ids = newest(selection)
    found = by_ids(connection, ids)
    return [found[headline_id] for headline_id in ids]


def _latest_part(connection: Connection, selection: Selection) -> Selection | None:
    """The end of a selection, or None if it is short even without its query."""
    unsearched = replace(selection, scope=replace(selection.scope, query=None))
    times = select(_column.published).where(*conditions(connection, unsearched))
    start = connection.scalar(
        times.order_by(_column.published.desc()).offset(SEARCHED_FIRST).limit(1)
    )
    return replace(selection, start=start) if start else None


def oldest_first(
    connection: Connection, selection: Selection, *, reverse: bool = False
) -> Generator[list[Headline], None, None]:
    """Every selected headline that has not been pruned, a batch at a time."""
    query = _HEADLINES.where(LISTED, *conditions(connection, selection))
    order = [each.desc() if reverse else each for each in (_column.published, _column.id)]
    query = query.order_by(*order).execution_options(yield_per=CHUNK)
    with connection.execute(query) as result:
        for rows in result.partitions():
            yield list(map(_headline, rows))


def count_pruned(connection: Connection, selection: Selection) -> int:
    query = select(func.count()).where(~LISTED, *conditions(connection, selection))
    return connection.scalar(query) or 0


def begins_pruned(connection: Connection, start: datetime | None, end: datetime | None) -> bool:
    """Whether pruning has reached a time. It takes the oldest first, so those are looked at."""
    listed = select(LISTED).where(*conditions(connection, Selection(start=start, end=end)))
    return not all(connection.scalars(listed.order_by(_column.published).limit(OLDEST_EXAMINED)))


def last_pruned(connection: Connection, start: datetime, end: datetime) -> datetime | None:
    if not begins_pruned(connection, start, end):
        return None
    period = conditions(connection, Selection(start=start, end=end))
    last: datetime = connection.scalar(select(func.max(_column.published)).where(~LISTED, *period))
    return last


def _headline(row: Row[Any]) -> Headline:
    values: dict[str, Any] = dict(zip(row._fields, row, strict=True))
    del values["outlet_id"], values["topics"]
    probabilities = {emotion: values.pop(f"p_{emotion}") for emotion in EMOTIONS}
    for text in ("title", "raw_title", "summary"):
        values[text] = values[text] or ""
    for listed in ("titles", "sections", "tags"):
        values[listed] = values[listed] or []
    return Headline(**values, probabilities=probabilities if values["model"] else None)
