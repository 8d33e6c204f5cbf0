"""Writing headlines, and finding them by their keys."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, bindparam, case, func, select

from monitor.core.emotions import EMOTIONS
from monitor.core.headline import Headline
from monitor.store.listing import by_ids
from monitor.store.outlets import add_outlets, outlet_id
from monitor.store.rows import chunks, insert_many, next_id
from monitor.store.search import searchable
from monitor.store.selection import LISTED, topics_of
from monitor.store.tables import headline_keys, headline_words, headlines, labels
from monitor.store.tallies import forget_tallies

PROBABILITY_COLUMNS = tuple(f"p_{emotion}" for emotion in EMOTIONS)

_column = headlines.c
_OWNERS = select(headline_keys).where(headline_keys.c.key.in_(bindparam("keys", expanding=True)))


def next_headline_id(connection: Connection) -> int:
    return next_id(connection, headlines)


def count_headlines(connection: Connection) -> int:
    """The last id is the count, because ids have no gaps and rows are never deleted."""
    return next_headline_id(connection) - 1


def key_owners(connection: Connection, keys: Iterable[int]) -> dict[int, int]:
    """The id of the headline that each known key identifies."""
    return {
        key: owner
        for chunk in chunks(keys)
        for key, owner in connection.execute(_OWNERS, {"keys": chunk}).all()
    }


def last_of_each_story(connection: Connection, seen: Sequence[Headline]) -> list[int | None]:
    """For each headline, the id of the last one of its story that its outlet has stored."""
    query = select(_column.outlet_id, _column.story, func.max(_column.id))
    query = query.group_by(_column.story, _column.outlet_id)
    latest = {
        (outlet, story): headline_id
        for chunk in chunks({headline.story for headline in seen})
        for outlet, story, headline_id in connection.execute(query.where(_column.story.in_(chunk)))
    }
    return [latest.get((outlet_id(headline.outlet), headline.story)) for headline in seen]


def assign_keys(
    connection: Connection, owners: Mapping[int, int], maybe_taken: Iterable[int]
) -> None:
    """Give each key its headline. Those in `maybe_taken` may have belonged to another."""
    for chunk in chunks(maybe_taken):
        connection.execute(headline_keys.delete().where(headline_keys.c.key.in_(chunk)))
    rows = [{"key": key, "headline_id": owner} for key, owner in owners.items()]
    insert_many(connection, headline_keys, rows)


def add(connection: Connection, new: Sequence[Headline]) -> None:
    if new:
        add_outlets(connection, {headline.outlet for headline in new})
        insert_many(connection, headlines, [{"id": each.id, **_row(each)} for each in new])
        insert_many(connection, headline_words, [_words_row(each) for each in new])
        forget_tallies(connection, [headline.published for headline in new])


def replace(connection: Connection, before: Sequence[Headline], after: Sequence[Headline]) -> None:
    if after:
        update = headlines.update().where(_column.id == bindparam("row"))
        connection.execute(update, [{"row": each.id, **_row(each)} for each in after])
        replace_words(connection, [_words_row(each) for each in after])
        forget_tallies(connection, [headline.published for headline in (*before, *after)])


def replace_words(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    for chunk in chunks(row["rowid"] for row in rows):
        connection.execute(headline_words.delete().where(headline_words.c.rowid.in_(chunk)))
    insert_many(connection, headline_words, [row for row in rows if row["words"]])


def count_labelled_by_others(connection: Connection, model: str) -> int:
    return connection.scalar(select(func.count()).where(_by_another_model(model))) or 0


def labelled_by_others(
    connection: Connection, model: str, after: int, limit: int
) -> list[Headline]:
    query = select(_column.id).where(_column.id > after, _by_another_model(model))
    ids = connection.scalars(query.order_by(_column.id).limit(limit)).all()
    return list(by_ids(connection, ids).values())


def save_model_labels(connection: Connection, relabelled: Sequence[Headline]) -> None:
    """Store new labels. Corrections stay, and a headline retitled meanwhile is left alone."""
    corrected = select(labels).where(labels.c.story == _column.story, ~labels.c.audit).exists()
    emotion = case((corrected, _column.emotion), else_=bindparam("label", type_=Text))
    unchanged = (_column.id == bindparam("row"), _column.title == bindparam("seen"))
    connection.execute(
        headlines.update().where(*unchanged).values(emotion=emotion),
        [
            {"row": each.id, "seen": each.title, "label": each.model_emotion, **_model_row(each)}
            for each in relabelled
        ],
    )
    forget_tallies(connection, [headline.published for headline in relabelled])


def _by_another_model(model: str) -> ColumnElement[bool]:
    return (_column.model != model) & LISTED


def _row(headline: Headline) -> dict[str, Any]:
    return {
        "outlet_id": outlet_id(headline.outlet),
        "title": headline.title,
        "raw_title": headline.raw_title,
        "titles": headline.titles or None,
        "url": headline.url,
        "summary": headline.summary,
        "sections": headline.sections or None,
        "tags": headline.tags or None,
        "topics": topics_of(headline.sections + headline.tags),
        "published": headline.published,
        "precision": headline.precision,
        "first_seen": headline.first_seen,
        "origin": headline.origin,
        "feed_id": headline.feed_id,
        "story": headline.story,
        "emotion": headline.emotion,
        "live_emotion": headline.live_emotion,
        "event": headline.event,
        "gravity": headline.gravity,
        **_model_row(headline),
    }


def _model_row(headline: Headline) -> dict[str, Any]:
    probabilities = map((headline.probabilities or {}).get, EMOTIONS)
    row = dict(zip(PROBABILITY_COLUMNS, probabilities, strict=True))
    return {"model": headline.model, "model_emotion": headline.model_emotion, **row}


def _words_row(headline: Headline) -> dict[str, Any]:
    return {"rowid": headline.id, "words": searchable(headline.title, headline.summary)}
