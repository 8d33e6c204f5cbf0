"""What a report reads beyond the counts: leading stories, titles and models."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, case, func, select

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.notice import Story
from monitor.store.selection import LISTED, OUTLET, WITH_OUTLETS
from monitor.store.tables import headlines

_column = headlines.c
_CONFIDENCE = case(
    (_column.emotion != _column.model_emotion, 1.0),  # A person's correction.
    *((_column.emotion == emotion, _column[f"p_{emotion}"]) for emotion in EMOTIONS),
)


def _between(start: datetime, end: datetime) -> ColumnElement[bool]:
    return (_column.published >= start) & (_column.published < end)


def leading_stories(
    connection: Connection, start: datetime, end: datetime, each: int
) -> list[Story]:
    """Up to `each` stories for each emotion: those most outlets carry, then the surest labels."""
    shown = [_between(start, end), LISTED, _column.emotion.is_not(None)]
    order = (
        func.count(_column.outlet_id.distinct()).desc(),
        func.max(_CONFIDENCE).desc(),
        _column.story,
    )
    ranked = (
        select(
            _column.story,
            _column.emotion,
            func.row_number().over(partition_by=_column.emotion, order_by=order).label("place"),
            func.row_number().over(order_by=order).label("overall"),
        )
        .where(*shown)
        .group_by(_column.story, _column.emotion)
        .subquery()
    )
    leaders = select(ranked.c.story, ranked.c.emotion).where(ranked.c.place <= each)
    # A story whose headlines differ in emotion is listed once, under its strongest.
    emotion_of: dict[int, Emotion] = {}
    for story, emotion in connection.execute(leaders.order_by(ranked.c.overall)):
        emotion_of.setdefault(story, emotion)

    members = defaultdict(list)
    for row in connection.execute(
        select(_column.story, _column.emotion, OUTLET, _column.title, _column.url)
        .select_from(WITH_OUTLETS)
        .where(_between(start, end), LISTED, _column.story.in_(emotion_of))
        .order_by(_column.published, _column.id)
    ):
        members[row.story].append(row)
    stories = []
    for story, emotion in emotion_of.items():
        first = next(row for row in members[story] if row.emotion == emotion)
        outlets = list(dict.fromkeys(row.outlet for row in (first, *members[story])))
        stories.append(Story(title=first.title, url=first.url, outlets=outlets, emotion=emotion))
    return stories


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
