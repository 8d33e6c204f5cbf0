"""Everything stored about headlines, streamed out for `export`, and people's labels back in."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from monitor.store.labels import add_label
from monitor.store.listing import LISTED, Selection
from monitor.store.rows import CHUNK
from monitor.store.tables import Headline, headlines, labels

Label = Mapping[str, Any]
"""person, emotion, title, audit and at."""

_LABEL_FIELDS = [column for column in labels.c if column is not labels.c.headline_id]


def exported(
    connection: Connection, selection: Selection
) -> Generator[tuple[Headline, list[Label]], None, None]:
    """Each selected headline that still has its title, oldest first, with people's labels."""
    query = (
        select(headlines)
        .where(LISTED, *_conditions(connection, selection))
        .order_by(headlines.c.published, headlines.c.id)
    )
    names = headlines.c.keys()
    with connection.execute(query.execution_options(yield_per=CHUNK)) as result:
        for rows in result.partitions():
            given = _labels_of(connection, labels.c.headline_id.in_([row.id for row in rows]))
            for row in rows:
                yield dict(zip(names, row, strict=True)), given.get(row.id, [])


def count_pruned(connection: Connection, selection: Selection) -> int:
    query = select(func.count()).where(~LISTED, *_conditions(connection, selection))
    return connection.scalar(query) or 0


def restore_labels(connection: Connection, headline_id: int, given: Iterable[Label]) -> None:
    """Add exported labels, except where that person has labelled the headline since."""
    its_labels = labels.c.headline_id == headline_id
    latest = {old["person"]: old["at"] for old in _labels_of(connection, its_labels)[headline_id]}
    for label in given:
        person, at = label["person"], label["at"]
        if person not in latest or latest[person] < at:
            add_label(connection, headline_id, person, label["emotion"], at, audit=label["audit"])
            theirs = labels.update().where(its_labels, labels.c.person == person)
            connection.execute(theirs.values(title=label["title"]))


def _conditions(connection: Connection, selection: Selection) -> list[ColumnElement[bool]]:
    column = headlines.c
    return [
        *selection.scope.conditions(connection),
        *([column.emotion.in_(selection.emotions)] if selection.emotions else []),
        *([column.published >= selection.start] if selection.start else []),
        *([column.published < selection.end] if selection.end else []),
    ]


def _labels_of(connection: Connection, which: ColumnElement[bool]) -> dict[int, list[Label]]:
    found: dict[int, list[Label]] = defaultdict(list)
    query = select(labels).where(which).order_by(labels.c.at, labels.c.person)
    for row in connection.execute(query).mappings():
        found[row["headline_id"]].append({column.name: row[column] for column in _LABEL_FIELDS})
    return found
