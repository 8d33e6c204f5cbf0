"""People's labels. Each person's is kept, and their majority outranks any model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.core.headline import Label
from monitor.store.tables import headlines, labels
from monitor.store.tallies import forget_tallies
from monitor.text.normalise import fold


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
    """Record or replace one person's label. Shares follow at once."""
    this_headline = headlines.c.id == headline_id
    headline = connection.execute(select(headlines).where(this_headline)).first()
    if headline is None or headline.title is None or headline.emotion is None:
        raise InputError("that headline is not stored, has been pruned, or is not in Arabic")

    its_labels = labels.c.headline_id == headline_id
    was_audit = connection.scalar(
        labels.delete().where(its_labels, labels.c.person == person).returning(labels.c.audit)
    )
    connection.execute(
        labels.insert().values(
            headline_id=headline_id,
            person=person,
            emotion=emotion,
            title=headline.title,
            audit=audit or bool(was_audit),
            at=now,
        )
    )
    votes = select(labels.c.emotion).where(its_labels).order_by(labels.c.at, labels.c.person)
    winner = majority(connection.scalars(votes).all())
    connection.execute(
        headlines.update()
        .where(this_headline)
        .values(emotion=winner, live_emotion=headline.live_emotion and winner)
    )
    forget_tallies(connection, [headline.published])


def known_spelling(connection: Connection, person: str) -> str:
    """The name under which someone has labelled before, so that nobody votes twice."""
    names = connection.scalars(select(labels.c.person).distinct().order_by(labels.c.person))
    return next((name for name in names if fold(name) == fold(person)), person)


def labels_by_headline(connection: Connection) -> list[tuple[str, dict[str, Emotion]]]:
    """Each labelled title, with every person's label, oldest first."""
    votes: dict[tuple[int, str], dict[str, Emotion]] = defaultdict(dict)
    for label in connection.execute(select(labels).order_by(labels.c.at, labels.c.person)):
        votes[label.headline_id, label.title][label.person] = label.emotion
    return [(title, people) for (_, title), people in votes.items()]


def training_labels(connection: Connection) -> list[tuple[str, Emotion]]:
    """Titles with their majority label, leaving out every story that an audit has drawn."""
    with_headline = labels.join(headlines)
    audited = select(headlines.c.story).select_from(with_headline).where(labels.c.audit)
    held_out = set(
        connection.scalars(
            select(labels.c.title)
            .select_from(with_headline)
            .where(headlines.c.story.in_(audited.correlate(None)))
        )
    )
    return [
        (title, majority(list(people.values())))
        for title, people in labels_by_headline(connection)
        if title not in held_out
    ]


def labels_of(connection: Connection, ids: Collection[int]) -> dict[int, list[Label]]:
    """The labels of some headlines, oldest first."""
    found = defaultdict(list)
    query = select(labels).where(labels.c.headline_id.in_(ids))
    for headline_id, *label in connection.execute(query.order_by(labels.c.at, labels.c.person)):
        found[headline_id].append(Label(*label))
    return found


def restore_labels(connection: Connection, headline_id: int, exported: Iterable[Label]) -> None:
    """Add exported labels, except where that person has labelled the headline since."""
    latest = {old.person: old.at for old in labels_of(connection, [headline_id])[headline_id]}
    for label in exported:
        if label.person not in latest or latest[label.person] < label.at:
            add_label(
                connection, headline_id, label.person, label.emotion, label.at, audit=label.audit
            )
            theirs = (labels.c.headline_id == headline_id, labels.c.person == label.person)
            connection.execute(labels.update().where(*theirs).values(title=label.title))


def newest_titles(connection: Connection, limit: int) -> list[str]:
    """Titles that have an emotion, for training to check a new model on."""
    labelled = headlines.c.title.is_not(None), headlines.c.emotion.is_not(None)
    query = select(headlines.c.title).where(*labelled).order_by(headlines.c.published.desc())
    return list(connection.scalars(query.limit(limit)))
