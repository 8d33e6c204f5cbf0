"""People's labels: corrections, which outrank the model, and audits, which only measure it.

A correction belongs to a story, so it holds for every headline that has that wording now.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, fields
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, case, func, select

from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.core.headline import Headline, Label
from monitor.core.selection import Selection
from monitor.store.listing import find_headline
from monitor.store.rows import chunks
from monitor.store.selection import conditions
from monitor.store.tables import audit_sample, headlines, labels
from monitor.store.tallies import forget_tallies
from monitor.text.normalise import fold
from monitor.text.story import story_of

_LABEL = [labels.c[field.name] for field in fields(Label)]
_OLDEST_FIRST = (labels.c.at, labels.c.person, labels.c.audit, labels.c.title)


def majority(votes: Sequence[Emotion]) -> Emotion:
    """The commonest of some labels, given oldest first. The latest breaks a tie."""
    return Counter(reversed(votes)).most_common(1)[0][0]


def add_label(
    connection: Connection,
    headline_id: int,
    person: str,
    emotion: Emotion,
    now: datetime,
    *,
    audit: bool = False,
) -> None:
    """Record or replace one person's label of a story. Shares follow a correction at once."""
    headline = find_headline(connection, headline_id)
    if headline is None or headline.emotion is None:
        raise InputError("that headline is not stored, has been pruned, or is not in Arabic")
    connection.execute(labels.delete().where(*_theirs(headline.story, person, audit)))
    _insert(
        connection, headline_id, headline.story, Label(person, emotion, headline.title, audit, now)
    )


def remove_label(connection: Connection, story: int, person: str, *, audit: bool = False) -> None:
    connection.execute(labels.delete().where(*_theirs(story, person, audit)))
    _apply_corrections(connection, story)


def label_by(connection: Connection, story: int, person: str, *, audit: bool) -> Label | None:
    query = select(*_LABEL).where(*_theirs(story, person, audit)).order_by(labels.c.at.desc())
    row = connection.execute(query).first()
    return Label(*row) if row else None


def corrections_by_person(connection: Connection, story: int) -> dict[str, Emotion]:
    votes = _votes(connection, labels.c.story == story, ~labels.c.audit)
    return votes[story][1] if votes else {}


def corrected_emotions(connection: Connection, stories: Iterable[int]) -> dict[int, Emotion]:
    """People's majority, for those of the stories that have a correction."""
    return {
        story: majority(list(people.values()))
        for chunk in chunks(stories)
        for story, (_, people) in _votes(
            connection, labels.c.story.in_(chunk), ~labels.c.audit
        ).items()
    }


def known_spelling(connection: Connection, person: str) -> str:
    """The name under which someone has labelled before, so that nobody votes twice."""
    names = connection.scalars(select(labels.c.person).distinct().order_by(labels.c.person))
    return next((name for name in names if fold(name) == fold(person)), person)


def labels_by_story(connection: Connection) -> list[tuple[str, dict[str, Emotion]]]:
    """Each labelled title, with every person's latest label, oldest first."""
    return list(_votes(connection).values())


def training_labels(connection: Connection) -> list[tuple[str, Emotion]]:
    """Titles with their majority label, leaving out every story that an audit has drawn."""
    audited = select(labels.c.story).where(labels.c.audit).correlate(None)
    held_out = audited.union(select(audit_sample.c.story))
    votes = _votes(connection, labels.c.story.not_in(held_out))
    return [(title, majority(list(people.values()))) for title, people in votes.values()]


def labels_of(connection: Connection, ids: Collection[int]) -> dict[int, list[Label]]:
    """The labels that were given on some headlines, under any of their titles, oldest first."""
    return _grouped(connection, labels.c.headline_id, labels.c.headline_id.in_(ids))


def corrections_outside(connection: Connection, selection: Selection) -> dict[int, list[Label]]:
    """By story, the corrections that were given on a headline which `selection` leaves out."""
    selected = select(headlines.c.id).where(
        headlines.c.id == labels.c.headline_id, *conditions(connection, selection)
    )
    return _grouped(connection, labels.c.story, ~labels.c.audit & ~selected.exists())


def _grouped(
    connection: Connection, key: ColumnElement[int], wanted: ColumnElement[bool]
) -> dict[int, list[Label]]:
    found = defaultdict(list)
    query = select(key, *_LABEL).where(wanted).order_by(*_OLDEST_FIRST)
    for value, *label in connection.execute(query):
        found[value].append(Label(*label))
    return found


def restore_labels(connection: Connection, headline: Headline, exported: Iterable[Label]) -> None:
    """Add exported labels, except where that person has labelled the headline since."""
    for label in exported:
        story = headline.story if label.title == headline.title else story_of(label.title)
        same = (labels.c.headline_id == headline.id, *_theirs(story, label.person, label.audit))
        connection.execute(labels.delete().where(*same, labels.c.at < label.at))
        if not connection.scalar(select(func.count()).where(*same)):
            _insert(connection, headline.id, story, label)


def newest_titles(connection: Connection, limit: int) -> list[str]:
    """Titles that have an emotion, for training to check a new model on."""
    labelled = headlines.c.title.is_not(None), headlines.c.emotion.is_not(None)
    query = select(headlines.c.title).where(*labelled).order_by(headlines.c.published.desc())
    return list(connection.scalars(query.limit(limit)))


def _theirs(story: int, person: str, audit: bool) -> tuple[ColumnElement[bool], ...]:
    return labels.c.story == story, labels.c.person == person, labels.c.audit == audit


def _insert(connection: Connection, headline_id: int, story: int, label: Label) -> None:
    connection.execute(
        labels.insert().values(headline_id=headline_id, story=story, **asdict(label))
    )
    _apply_corrections(connection, story)


def _votes(
    connection: Connection, *wanted: ColumnElement[bool]
) -> dict[int, tuple[str, dict[str, Emotion]]]:
    """For each story, a title and each person's latest label, oldest first."""
    votes: dict[int, tuple[str, dict[str, Emotion]]] = {}
    for label in connection.execute(select(labels).where(*wanted).order_by(*_OLDEST_FIRST)):
        _, people = votes.setdefault(label.story, (label.title, {}))
        people.pop(label.person, None)
        people[label.person] = label.emotion
    return votes


def _apply_corrections(connection: Connection, story: int) -> None:
    """Give a story's headlines people's majority, or the model's label if nobody corrects it."""
    column = headlines.c
    emotion = corrected_emotions(connection, [story]).get(story, column.model_emotion)
    changed = connection.scalars(
        headlines.update()
        .where(column.story == story, column.emotion != emotion)
        .values(emotion=emotion, live_emotion=case((column.live_emotion.is_not(None), emotion)))
        .returning(column.published)
    )
    forget_tallies(connection, changed.all())
