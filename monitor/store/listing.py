"""Reading stored headlines: pages of them, newest first, and single ones."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, Row, func, select

from monitor.emotion.labels import EMOTIONS, Emotion
from monitor.store.scope import EVERYTHING, Scope, words_match
from monitor.store.tables import headline_words, headlines
from monitor.store.tallies import TIMED

# Up to this many matches are looked up and sorted. With more, a page of them is found sooner by
# walking back through time.
FEW_MATCHES = 5_000

LISTED = headlines.c.title.is_not(None)
"""Pruned headlines still count, but have nothing to show."""


class Headline(BaseModel):
    id: int
    outlet: str
    title: str
    url: str | None
    summary: str | None
    published: datetime
    precision: str
    story: int
    emotion: Emotion | None
    model_emotion: Emotion | None
    model: str | None
    probabilities: dict[Emotion, float] | None

    @classmethod
    def of(cls, row: Row[Any]) -> "Headline":
        values = row._mapping
        probabilities = {emotion: values[f"p_{emotion}"] for emotion in EMOTIONS}
        known = None not in probabilities.values()
        return cls.model_validate({**values, "probabilities": probabilities if known else None})


class Position(NamedTuple):
    """A place in the order of headlines. Later arrivals do not shift what follows it."""

    published: datetime
    id: int


@dataclass(frozen=True)
class Selection:
    """Headlines in `scope` that also mention every term of `search`."""

    scope: Scope = EVERYTHING
    search: tuple[str, ...] = ()
    emotions: tuple[Emotion, ...] = ()
    start: datetime | None = None
    end: datetime | None = None
    timed: bool = False


def newest_headlines(
    connection: Connection, selection: Selection, limit: int, before: Position | None = None
) -> list[Headline]:
    column = headlines.c
    scope = replace(selection.scope, terms=())
    query = select(headlines).where(LISTED, *scope.conditions(connection))
    if selection.emotions:
        query = query.where(column.emotion.in_(selection.emotions))
    if selection.start:
        query = query.where(column.published >= selection.start)
    if selection.end:
        query = query.where(column.published < selection.end)
    if selection.timed:
        query = query.where(TIMED)
    if before:
        query = query.where(
            column.published <= before.published,
            (column.published < before.published) | (column.id < before.id),
        )
    wanted = [terms for terms in (selection.scope.terms, *zip(selection.search)) if terms]
    if wanted:
        query = _mentioning(connection, query, wanted)
    query = query.order_by(column.published.desc(), column.id.desc()).limit(limit)
    return [Headline.of(row) for row in connection.execute(query)]


def _mentioning(connection: Connection, query: Any, wanted: list[tuple[str, ...]]) -> Any:
    matches = select(headline_words.c.rowid).where(
        *(words_match(connection, terms) for terms in wanted)
    )
    few = connection.scalars(matches.limit(FEW_MATCHES + 1)).all()
    if len(few) <= FEW_MATCHES:
        return query.where(headlines.c.id.in_(few))
    if connection.dialect.name == "sqlite":
        return query.where((headlines.c.id + 0).in_(matches))
    return query.where(headlines.c.id.in_(matches))


def find_headline(connection: Connection, headline_id: int) -> Headline | None:
    row = connection.execute(select(headlines).where(headlines.c.id == headline_id, LISTED)).first()
    return Headline.of(row) if row else None


def stored_outlets(connection: Connection) -> list[str]:
    """One step through the index for each outlet, where DISTINCT would read all of it."""
    outlet = headlines.c.outlet
    found = select(func.min(outlet).label("name")).cte(recursive=True)
    following = select(func.min(outlet)).where(outlet > found.c.name).scalar_subquery()
    found = found.union_all(select(following).where(found.c.name.is_not(None)))
    return sorted(connection.scalars(select(found.c.name).where(found.c.name.is_not(None))))
