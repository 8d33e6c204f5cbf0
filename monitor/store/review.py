"""Which headline a person labels next, and what audits have found."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.headline import Headline, Label
from monitor.core.share import Counted
from monitor.store.labels import labels_of, majority
from monitor.store.listing import find_headline
from monitor.store.outlets import outlet_id, stored_outlets
from monitor.store.selection import LISTED, OUTLET, WITH_OUTLETS
from monitor.store.tables import headlines, labels
from monitor.store.tallies import stored_span

NEWEST_CONSIDERED = 2_000
AUDIT_PERIOD = timedelta(days=30)
_PRIME, _MULTIPLIER = 2_147_483_647, 1_583_458_089

_column = headlines.c
_LABELLABLE = LISTED & _column.model_emotion.is_not(None)


class Audited(NamedTuple):
    """One headline, as the model and as the majority of its auditors labelled it."""

    model: Counted
    team: Counted


def _done_by(person: str, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    theirs = (labels.c.headline_id == _column.id, labels.c.person == person, *conditions)
    return select(labels).where(*theirs).exists()


def least_certain(
    connection: Connection, person: str, skipped: Collection[int] = ()
) -> Headline | None:
    """Of the newest headlines this person has not labelled, the one the model is least sure of."""
    newest = (
        select(_column.id, *(_column[f"p_{emotion}"] for emotion in EMOTIONS))
        .where(_LABELLABLE, ~_done_by(person), _column.id.not_in(skipped))
        .order_by(_column.published.desc())
        .limit(NEWEST_CONSIDERED)
    )
    rows = connection.execute(newest).all()
    doubtful = min(rows, key=lambda row: max(row[1:]), default=None)
    return find_headline(connection, doubtful.id) if doubtful else None


def audit_draw(connection: Connection, person: str) -> Headline | None:
    """The next of a random sample of the last month stored, taking the outlets in turn.

    The order is a hash of the id: blind to content, the same for everyone, and not to be changed
    by reloading the page.
    """
    span = stored_span(connection)
    if span is None:
        return None
    audited = (
        select(_column.outlet_id).join(labels).where(labels.c.person == person, labels.c.audit)
    )
    done = Counter(connection.scalars(audited))
    scrambled = _column.id * _MULTIPLIER % _PRIME
    for outlet in sorted(stored_outlets(connection), key=lambda name: done[outlet_id(name)]):
        drawn = connection.scalar(
            select(_column.id)
            .where(
                _column.outlet_id == outlet_id(outlet), _column.published > span[1] - AUDIT_PERIOD
            )
            .where(_LABELLABLE, ~_done_by(person, labels.c.audit))
            .order_by(scrambled * scrambled % _PRIME)
            .limit(1)
        )
        if drawn:
            return find_headline(connection, drawn)
    return None


def count_labels(connection: Connection, person: str, *, audit: bool) -> int:
    theirs = (labels.c.person == person, labels.c.audit == audit)
    return connection.scalar(select(func.count()).where(*theirs)) or 0


def audited_headlines(connection: Connection) -> list[Audited]:
    """Leaves out a headline retitled since, whose model label is of another title."""
    shown = (_column.id, _column.published, OUTLET, _column.story, _column.model_emotion)
    votes: dict[Counted, list[Emotion]] = defaultdict(list)
    for *headline, vote in connection.execute(
        select(*shown, labels.c.emotion)
        .select_from(WITH_OUTLETS.join(labels))
        .where(labels.c.audit, _column.model_emotion.is_not(None))
        .where(func.coalesce(_column.title, labels.c.title) == labels.c.title)
        .order_by(labels.c.at, labels.c.person)
    ):
        votes[Counted(*headline)].append(vote)
    return [Audited(model, model._replace(emotion=majority(cast))) for model, cast in votes.items()]


def label_by(connection: Connection, headline_id: int, person: str) -> Label | None:
    given = labels_of(connection, [headline_id])[headline_id]
    return next((label for label in given if label.person == person), None)
