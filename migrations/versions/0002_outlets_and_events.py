"""Outlets become rows, and headlines get an event and a gravity."""

from collections import Counter, defaultdict
from datetime import UTC, timedelta

import sqlalchemy as sa
from alembic import op

from monitor.core.emotions import Emotion
from monitor.core.hashing import key_of
from monitor.ingest.identity import canonical_link
from monitor.store.labels import majority
from monitor.text.normalise import normalise
from monitor.text.outlets import outlet_key
from monitor.text.story import story_of

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    for index in ("headlines_by_outlet", "headlines_by_time", "events_by_time"):
        op.drop_index(index)
    op.add_column("headlines", sa.Column("event", sa.BigInteger()))
    op.add_column("headlines", sa.Column("gravity", sa.Double()))
    op.add_column("headlines", sa.Column("word_marks", sa.BigInteger()))
    # A pruned headline has no text to be grouped by, so it is an event of its own.
    op.execute("UPDATE headlines SET event = id WHERE title IS NULL")
    _make_outlets_rows()
    _anchor_dates()
    op.create_index("headlines_by_story", "headlines", ["story"])
    _add_sign_outs()
    op.create_index("headlines_by_time", "headlines", ["published", "id", "emotion"])
    op.create_index("headlines_by_outlet", "headlines", ["outlet_id", "published", "id", "emotion"])
    op.create_index("headlines_by_event", "headlines", ["event", "published", "id"])

    op.add_column("feeds", sa.Column("body_digest", sa.BigInteger()))
    op.add_column("feeds", sa.Column("unread", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("feeds", sa.Column("unread_cause", sa.Text()))
    # The next poll reads every feed whole, because its entries may now be read better.
    op.execute("UPDATE feeds SET digests = NULL, last_full_fetch = NULL")

    _extend_episodes()
    op.rename_table("events", "notices")
    op.create_index("notices_by_time", "notices", ["at"])

    op.drop_table("day_tallies")  # It is only a cache.
    op.create_table(
        "day_tallies",
        sa.Column("start", TIME, primary_key=True),
        sa.Column("scope", sa.BigInteger(), primary_key=True),
        sa.Column("ticket", sa.BigInteger(), nullable=False),
        sa.Column("tallies", sa.JSON()),
    )
    op.create_index("day_tallies_by_scope", "day_tallies", ["scope", "start"])
    _unword_waiting_messages()
    _tie_labels_to_stories()
    _add_dashboard_changes()


def _add_sign_outs() -> None:
    op.create_table(
        "sign_outs",
        sa.Column("session", ID, autoincrement=False, primary_key=True),
        sa.Column("at", TIME, nullable=False),
    )


def _make_outlets_rows() -> None:
    """Spellings of one name become one outlet, under the spelling that was polled last."""
    outlets = op.create_table(
        "outlets",
        sa.Column("id", ID, autoincrement=False, primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_name", sa.Text(), nullable=False),
    )
    connection = op.get_bind()
    polled = "SELECT outlet FROM feeds ORDER BY last_success IS NULL, last_success DESC"
    stored = "SELECT outlet FROM headlines GROUP BY outlet ORDER BY count(*) DESC, outlet"
    names = [name for query in (polled, stored) for name in connection.scalars(sa.text(query))]
    ids = {name: key_of(outlet_key(name)) for name in names}
    spellings = defaultdict(list)
    for name, outlet_id in ids.items():
        spellings[outlet_id].append(name)
    for outlet_id, (kept, *others) in spellings.items():
        op.bulk_insert(outlets, [{"id": outlet_id, "name": kept, "key_name": kept}])
        for other in others:
            _rehash_keys(other, kept)

    for name in ("headlines", "feeds"):
        # SQLite cannot add a required column without a default.
        op.add_column(
            name, sa.Column("outlet_id", sa.BigInteger(), nullable=False, server_default="0")
        )
        if ids:
            table = sa.table(name, sa.column("outlet", sa.Text), sa.column("outlet_id"))
            as_ids = {outlet: sa.literal(each, sa.BigInteger) for outlet, each in ids.items()}
            op.execute(table.update().values(outlet_id=sa.case(as_ids, value=table.c.outlet)))
        op.drop_column(name, "outlet")


def _anchor_dates() -> None:
    """A date with no time was stored as local midnight, and is now 10:00 UTC of that date."""
    # The zone is not stored, but from UTC-10 to UTC+13 midnight plus 13 hours has the local date.
    anchored = {
        "sqlite": "date(published, '+13 hours') || ' 10:00:00.000000'",
        "postgresql": "date_trunc('day', published + interval '13h', 'UTC') + interval '10h'",
    }[op.get_bind().dialect.name]
    op.get_bind().exec_driver_sql(
        f"UPDATE headlines SET published = {anchored} WHERE precision = 'date'"
    )


def _rehash_keys(old: str, new: str) -> None:
    """Let the headlines stored under one spelling be recognised under another."""
    connection = op.get_bind()
    headlines = sa.text(
        "SELECT id, url, title, published FROM headlines WHERE outlet = :old AND title IS NOT NULL"
    ).columns(published=TIME)
    copy_key = sa.text(
        "INSERT INTO headline_keys SELECT :new, headline_id FROM headline_keys WHERE key = :old"
        " ON CONFLICT DO NOTHING"
    )
    for rows in connection.execute(headlines, {"old": old}).partitions(2_000):
        pairs = []
        for row in rows:
            # The time zone is not stored, so the local day is one of three.
            days = [row.published.date() + timedelta(days=offset) for offset in (-1, 0, 1)]
            identities: list[tuple[object, ...]] = [("link", canonical_link(row.url or ""))]
            identities += [("title", normalise(row.title), day) for day in days]
            pairs += [
                {"old": key_of(kind, old, *parts), "new": key_of(kind, new, *parts)}
                for kind, *parts in identities
            ]
        connection.execute(copy_key, pairs)


def _unword_waiting_messages() -> None:
    """Replace each waiting message, worded for its channel, by the notice or report it tells of."""
    connection = op.get_bind()
    outbox = sa.table("outbox", sa.column("id"), sa.column("payload", sa.JSON))
    waiting = sa.text(
        "SELECT id, destination, subject, created FROM outbox WHERE state = 'waiting'"
        " ORDER BY id DESC"
    ).columns(created=TIME)
    notices = sa.text("SELECT notice FROM notices WHERE at = :at AND NOT silenced ORDER BY id DESC")
    reports = sa.text("SELECT content FROM reports WHERE issued = :at")
    # One evaluation can give a rule's notices for several outlets, and it queued them in order.
    later: Counter[tuple[object, ...]] = Counter()
    for row in connection.execute(waiting).all():
        at = sa.bindparam("at", row.created, TIME)
        told = [
            notice
            for notice in connection.scalars(notices.bindparams(at).columns(notice=sa.JSON))
            if row.subject == f"{notice['rule']} {notice['change']}"
        ]
        told += [
            report
            for report in connection.scalars(reports.bindparams(at).columns(content=sa.JSON))
            if row.subject.removeprefix("report ")
            == "_".join(dict.fromkeys([report["first_day"], report["last_day"]]))
        ]
        place = later[row.destination, row.subject, row.created]
        later[row.destination, row.subject, row.created] += 1
        if place < len(told):
            op.execute(outbox.update().where(outbox.c.id == row.id).values(payload=told[place]))


def _extend_episodes() -> None:
    op.add_column("episodes", sa.Column("updates", sa.Integer, nullable=False, server_default="0"))
    op.add_column("episodes", sa.Column("state", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("episodes", sa.Column("tellings", sa.JSON, nullable=False, server_default="[]"))
    episodes = sa.table(
        "episodes", sa.column("id"), sa.column("subject"), sa.column("tellings", sa.JSON)
    )
    connection = op.get_bind()
    still_open = sa.text("SELECT * FROM episodes WHERE ended IS NULL").columns(
        since=TIME, checked=TIME, told_at=TIME, told_stories=sa.JSON
    )
    recent = sa.text("SELECT id, story FROM headlines WHERE published > :start ORDER BY id")
    recent = recent.bindparams(sa.bindparam("start", type_=TIME))
    for episode in connection.execute(still_open).all():
        about_news = episode.rule not in ("feed-failing", "feed-silent")
        window = {"start": episode.checked - timedelta(days=2)}
        rows = connection.execute(recent, window).all() if about_news else []
        # The subject of a spread episode was a story, and is now a headline of an event.
        subject = next((row.id for row in rows if str(row.story) == episode.subject), None)
        stories = set(episode.told_stories)
        told_at = episode.told_at or episode.since
        telling = {
            "notice": "",
            "at": told_at.replace(tzinfo=told_at.tzinfo or UTC).isoformat(),
            "channels": None,
            "headlines": [row.id for row in rows if row.story in stories],
            "stories": episode.told_stories,
        }
        connection.execute(
            episodes.update()
            .where(episodes.c.id == episode.id)
            .values(
                subject=str(subject or episode.subject),
                tellings=[telling] if episode.queued else [],
            )
        )
    op.drop_column("episodes", "queued")


def _tie_labels_to_stories() -> None:
    """A correction now holds for its story's present wording, and an audit's answer for nothing."""
    connection = op.get_bind()
    stored = sa.text(
        "SELECT labels.*, headlines.story, headlines.title AS present FROM labels"
        " JOIN headlines ON headlines.id = headline_id ORDER BY at, person"
    ).columns(at=TIME, audit=sa.Boolean)
    rows = [dict(row) for row in connection.execute(stored).mappings()]
    votes: dict[int, dict[str, Emotion]] = defaultdict(dict)
    for row in rows:
        if row.pop("present") != row["title"]:
            row["story"] = story_of(row["title"])
        if not row["audit"]:
            votes[row["story"]].pop(row["person"], None)
            votes[row["story"]][row["person"]] = row["emotion"]

    # live_emotion, which the rules count, is left alone so that upgrading raises no alert.
    op.execute(
        "UPDATE headlines SET emotion = model_emotion WHERE id IN (SELECT headline_id FROM labels)"
    )
    correct = sa.text(
        "UPDATE headlines SET emotion = :emotion WHERE story = :story AND emotion IS NOT NULL"
    )
    for story, people in votes.items():
        connection.execute(correct, {"story": story, "emotion": majority(list(people.values()))})

    op.drop_table("labels")
    labels = op.create_table(
        "labels",
        sa.Column("headline_id", sa.BigInteger(), sa.ForeignKey("headlines.id"), primary_key=True),
        sa.Column("person", sa.Text(), primary_key=True),
        sa.Column("emotion", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("story", sa.BigInteger(), primary_key=True),
        sa.Column("audit", sa.Boolean(), primary_key=True),
        sa.Column("at", TIME, nullable=False),
    )
    op.bulk_insert(labels, rows)
    op.create_index("labels_by_story", "labels", ["story"])
    op.create_table(
        "audit_sample",
        sa.Column("id", ID, autoincrement=False, primary_key=True),
        sa.Column("headline_id", sa.BigInteger(), sa.ForeignKey("headlines.id"), nullable=False),
        sa.Column("story", sa.BigInteger(), nullable=False),
        sa.Column("drawn", TIME, nullable=False),
    )


def _add_dashboard_changes() -> None:
    op.add_column("silences", sa.Column("added_by", sa.Text()))
    op.add_column("silences", sa.Column("ended_by", sa.Text()))
    op.create_table(
        "watchlist_changes",
        sa.Column("id", ID, autoincrement=False, primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("query", sa.Text()),
        sa.Column("alert", sa.Boolean(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("at", TIME, nullable=False),
    )
