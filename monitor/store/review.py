"""Which headline a person labels next, and what audits have found."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.headline import Headline
from monitor.store.listing import find_headline
from monitor.store.rows import insert_one
from monitor.store.selection import LISTED, OUTLET, WITH_OUTLETS
from monitor.store.tables import audit_sample, headlines, labels
from monitor.store.tallies import stored_span

NEWEST_CONSIDERED = 2_000
AUDIT_PERIOD = timedelta(days=30)
SAMPLE_SIZE = 100

_column = headlines.c
_LABELLABLE = LISTED & _column.model_emotion.is_not(None)
_NOT_DRAWN = _column.story.not_in(select(audit_sample.c.story))


class Audited(NamedTuple):
    """One headline, as the model and as each of its auditors labelled it."""

    outlet: str
    model: Emotion
    people: dict[str, Emotion]


def _unlabelled(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return _column.story.not_in(select(labels.c.story).where(*conditions))


def least_certain(
    connection: Connection, person: str, skipped: Collection[int] = ()
) -> Headline | None:
    """Of the newest stories this person has not labelled, the one the model is least sure of.

    Those drawn for an audit are left out, because the page would give the model's label away.
    """
    newest = (
        select(_column.id, *(_column[f"p_{emotion}"] for emotion in EMOTIONS))
        .where(_LABELLABLE, _NOT_DRAWN, _column.id.not_in(skipped))
        .where(_unlabelled(labels.c.person == person))
        .order_by(_column.published.desc())
        .limit(NEWEST_CONSIDERED)
    )
    rows = connection.execute(newest).all()
    doubtful = min(rows, key=lambda row: max(row[1:]), default=None)
    return find_headline(connection, doubtful.id) if doubtful else None


def draw_sample(connection: Connection) -> dict[int, int]:
    """Random stories of the last month stored that nobody has labelled, each with a headline."""
    span = stored_span(connection)
    if span is None:
        return {}
    shuffled = (
        select(_column.story, _column.id)
        .where(_column.published > span[1] - AUDIT_PERIOD, _LABELLABLE, _NOT_DRAWN, _unlabelled())
        .order_by(func.random())
    )
    return dict(connection.execute(shuffled.limit(SAMPLE_SIZE)).all())


def extend_sample(connection: Connection, drawn: dict[int, int], now: datetime) -> None:
    for story, headline_id in drawn.items():
        insert_one(connection, audit_sample, headline_id=headline_id, story=story, drawn=now)


def left_to_audit(connection: Connection, person: str, now: datetime) -> list[int]:
    """The ids of the sample's headlines that this person has not labelled in any way, in order."""
    query = (
        select(_column.id)
        .join(audit_sample)
        .where(audit_sample.c.story == _column.story, audit_sample.c.drawn > now - AUDIT_PERIOD)
        .where(_LABELLABLE, _unlabelled(labels.c.person == person))
    )
    return list(connection.scalars(query.order_by(audit_sample.c.id)))


def count_labels(connection: Connection, person: str, *, audit: bool) -> int:
    theirs = (labels.c.person == person, labels.c.audit == audit)
    return connection.scalar(select(func.count()).where(*theirs)) or 0


def audited_headlines(connection: Connection) -> list[Audited]:
    """Leaves out a headline retitled since, whose model label is of another title."""
    answers: dict[tuple[int, str, Emotion], dict[str, Emotion]] = defaultdict(dict)
    for row in connection.execute(
        select(_column.id, OUTLET, _column.model_emotion, labels.c.person, labels.c.emotion)
        .select_from(WITH_OUTLETS.join(labels))
        .where(labels.c.audit, labels.c.story == _column.story, _column.model_emotion.is_not(None))
    ):
        answers[row.id, row.outlet, row.model_emotion][row.person] = row.emotion
    return [Audited(outlet, model, people) for (_, outlet, model), people in answers.items()]
