"""Reading stored headlines: pages of them, newest first, and single ones."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, Select, any_, func, select

from monitor.config import Config
from monitor.config.base import require_known
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.store.scope import EVERYTHING, Scope, words_match
from monitor.store.tables import headline_words, headlines
from monitor.store.tallies import TIMED
from monitor.text.normalise import normalise

CANDIDATES_TRIED = (400, 4_000)
_NEWEST_FIRST = (headlines.c.published.desc(), headlines.c.id.desc())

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
    scope = selection.scope
    matches = [words_match(connection, [term]) for term in selection.search]
    if scope.terms:
        matches.append(words_match(connection, scope.terms, scope.exclude_terms))
        scope = replace(scope, terms=(), exclude_terms=())
    query = _candidates(connection, replace(selection, scope=scope), before)
    if matches:
        query = _with_words(connection, query, matches, limit)
    rows = connection.execute(query.with_only_columns(headlines).where(LISTED).limit(limit))
    return [Headline.of(row) for row in rows]


def _with_words(
    connection: Connection, candidates: Select[Any], matches: list[ColumnElement[bool]], limit: int
) -> Select[Any]:
    """Narrow a query to at least its first `limit` matches, in steps no planner can spoil.

    A common word fills a page from the newest candidates, without all its matches being read. A
    rarer one has few enough matches to look up and sort.
    """
    sqlite = connection.dialect.name == "sqlite"
    rowid = headline_words.c.rowid
    matching = select(rowid).where(*matches)
    for count in CANDIDATES_TRIED:
        ids = connection.scalars(candidates.limit(count)).all()
        among: ColumnElement[bool] = rowid.in_(ids)
        if sqlite and ids:
            # FTS5 would run the whole search again for each id, but can skip to a range.
            among = rowid.between(min(ids), max(ids)) & (rowid + 0).in_(ids)
        found = headlines.c.id.in_(connection.scalars(matching.where(among)).all())
        listed = connection.scalar(select(func.count()).where(found, LISTED)) or 0
        if listed >= limit or len(ids) < count:
            return select(headlines.c.id).where(found).order_by(*_NEWEST_FIRST)
        if listed / count < limit / CANDIDATES_TRIED[-1]:
            break
    if sqlite:
        return candidates.where(headlines.c.id.in_(matching))
    return candidates.where(headlines.c.id == any_(func.array(matching.scalar_subquery())))


def _candidates(
    connection: Connection, selection: Selection, before: Position | None
) -> Select[Any]:
    """The ids, newest first, of the headlines that lack only the wanted words."""
    column = headlines.c
    query = select(column.id).where(*selection.scope.conditions(connection))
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
    return query.order_by(*_NEWEST_FIRST)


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


def outlets_named(connection: Connection, config: Config, name: str) -> tuple[str, ...]:
    """By any spelling. An unknown one is an error, since no results would look like an answer."""
    known = sorted({*stored_outlets(connection), *(feed.outlet for feed in config.feeds)})
    same = tuple(outlet for outlet in known if normalise(outlet) == normalise(name))
    if not same:
        require_known("outlet", name, known)
    return same
