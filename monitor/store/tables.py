"""The schema. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    column,
    table,
)

from monitor.core.emotions import EMOTIONS

SCHEMA_VERSION = "0002"


class UtcTime(TypeDecorator[datetime]):
    """A time that is stored in UTC, because SQLite drops an offset without converting."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None or value.tzinfo is UTC:
            return value
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


Id = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)


def _id() -> Column[int]:
    # Ids are given out under the write lock, so a copied database has no sequences to repair.
    return Column("id", Id, primary_key=True, autoincrement=False)


def _required(name: str, *kind: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False)


metadata = MetaData()

outlets = Table(
    "outlets",
    metadata,
    # The id is a hash of the normalised name, so every spelling gives it without a look-up.
    _id(),
    _required("name", Text),
    _required("key_name", Text),
)

# core.headline.Headline explains the columns. The texts are null once pruned.
headlines = Table(
    "headlines",
    metadata,
    _id(),
    _required("outlet_id", BigInteger),
    Column("title", Text),
    Column("raw_title", Text),
    Column("titles", Json),
    Column("url", Text),
    Column("summary", Text),
    Column("sections", Json),
    Column("tags", Json),
    # Sections and tags, normalised for filtering: |sport|رياضه|
    _required("topics", Text),
    _required("published", UtcTime),
    _required("precision", Text),
    _required("first_seen", UtcTime),
    _required("origin", Text),
    Column("feed_id", BigInteger),
    _required("story", BigInteger),
    Column("emotion", Text),
    Column("live_emotion", Text),
    Column("model_emotion", Text),
    Column("model", Text),
    *(Column(f"p_{emotion}", Double) for emotion in EMOTIONS),
    Column("event", BigInteger),
    Column("gravity", Double),
    Column("word_marks", BigInteger),
    Index("headlines_by_story", "story"),
    Index("headlines_by_time", "published", "id", "emotion"),
    Index("headlines_by_outlet", "outlet_id", "published", "id", "emotion"),
    # This also finds, oldest first, the headlines that wait to be grouped.
    Index("headlines_by_event", "event", "published", "id"),
)

# Hashes of the GUIDs, links and titles that identify a headline. They outlive pruning.
headline_keys = Table(
    "headline_keys",
    metadata,
    Column("key", Id, primary_key=True, autoincrement=False),
    _required("headline_id", BigInteger),
)

# The full-text index over normalised titles and summaries; rowid is the headline's id. It is
# FTS5 on SQLite and a tsvector on Postgres, so only the migration can define it.
headline_words = table("headline_words", column("rowid", BigInteger), column("words", Text))

labels = Table(
    "labels",
    metadata,
    Column("headline_id", BigInteger, ForeignKey("headlines.id"), primary_key=True),
    Column("person", Text, primary_key=True),
    _required("emotion", Text),
    # The title as that person saw it, and the story of that title.
    _required("title", Text),
    Column("story", BigInteger, primary_key=True),
    # An audit's answer only measures. Any other label is a correction.
    Column("audit", Boolean, primary_key=True),
    _required("at", UtcTime),
    Index("labels_by_story", "story"),
)

# The headlines drawn for auditing, in the order in which everyone is asked about them.
audit_sample = Table(
    "audit_sample",
    metadata,
    _id(),
    _required("headline_id", BigInteger, ForeignKey("headlines.id")),
    _required("story", BigInteger),
    _required("drawn", UtcTime),
)

# This is a cache, so any row may be deleted. A change to a headline deletes its day's rows.
day_tallies = Table(
    "day_tallies",
    metadata,
    Column("start", UtcTime, primary_key=True),
    Column("scope", BigInteger, primary_key=True),
    # The process that holds the ticket is still counting while `tallies` is null.
    _required("ticket", BigInteger),
    Column("tallies", Json),
    Index("day_tallies_by_scope", "scope", "start"),
)

feeds = Table(
    "feeds",
    metadata,
    # The id is a hash of the outlet and the URL. The URL may hold a password, so it is not stored.
    _id(),
    _required("outlet_id", BigInteger),
    _required("address", Text),
    _required("next_poll", UtcTime),
    Column("leased_until", UtcTime),
    Column("last_success", UtcTime),
    Column("last_new_item", UtcTime),
    Column("failing_since", UtcTime),
    Column("last_failure", UtcTime),
    _required("failures", Integer),
    Column("error", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("last_full_fetch", UtcTime),
    Column("body_digest", BigInteger),
    Column("digests", Json),
    Column("distrusted", Json),
    Column("unread", Integer, nullable=False, server_default="0"),
    Column("unread_cause", Text),
)

outages = Table(
    "outages",
    metadata,
    _id(),
    _required("feed_id", BigInteger, ForeignKey("feeds.id")),
    _required("started", UtcTime),
    Column("ended", UtcTime),
    _required("cause", Text),
    Index("outages_by_feed", "feed_id", "ended"),
)

# Spans in which rounds of polling followed one another. Between them no daemon was running.
uptime = Table(
    "uptime",
    metadata,
    _id(),
    _required("started", UtcTime),
    _required("ended", UtcTime),
)

episodes = Table(
    "episodes",
    metadata,
    _id(),
    _required("rule", Text),
    _required("subject", Text),
    _required("since", UtcTime),
    # This is null while the episode is pending.
    Column("started", UtcTime),
    Column("ended", UtcTime),
    _required("checked", UtcTime),
    # The highest severity reached: "warning" or "critical".
    _required("severity", Text),
    Column("told_severity", Text),
    Column("told_at", UtcTime),
    _required("told_stories", Json),
    Column("updates", Integer, nullable=False, server_default="0"),
    Column("state", Json, nullable=False, server_default="{}"),
    Column("tellings", Json, nullable=False, server_default="[]"),
    Index("episodes_by_end", "ended"),
)

notices = Table(
    "notices",
    metadata,
    _id(),
    _required("episode_id", BigInteger, ForeignKey("episodes.id")),
    _required("at", UtcTime),
    # "firing", "escalated", "update", "reminder" or "resolved".
    _required("change", Text),
    _required("silenced", Boolean),
    # A core.notice.Notice as JSON. It is never updated.
    _required("notice", Json),
    Index("notices_by_time", "at"),
)

silences = Table(
    "silences",
    metadata,
    _id(),
    Column("rule", Text),
    Column("outlet", Text),
    _required("started", UtcTime),
    _required("ends", UtcTime),
    _required("reason", Text),
    # People's names in the dashboard. They are null for the command line.
    Column("added_by", Text),
    Column("ended_by", Text),
)

# Watchlists made in the dashboard. Rows are only added, and each name's last row is in force.
watchlist_changes = Table(
    "watchlist_changes",
    metadata,
    _id(),
    _required("name", Text),
    # This is null if the watchlist was deleted.
    Column("query", Text),
    _required("alert", Boolean),
    _required("person", Text),
    _required("at", UtcTime),
)

sign_outs = Table(
    "sign_outs",
    metadata,
    Column("session", Id, primary_key=True, autoincrement=False),
    _required("at", UtcTime),
)

outbox = Table(
    "outbox",
    metadata,
    _id(),
    # A webhook's name, never its URL, or "email".
    _required("destination", Text),
    _required("subject", Text),
    # A core.happening.Happening as JSON.
    _required("payload", Json),
    _required("created", UtcTime),
    # "waiting", "sent" or "failed".
    _required("state", Text),
    _required("attempts", Integer),
    Column("last_attempt", UtcTime),
    _required("next_attempt", UtcTime),
    Column("error", Text),
    Index("outbox_by_state", "state", "destination", "id"),
)

reports = Table(
    "reports",
    metadata,
    Column("first_day", Date, primary_key=True),
    Column("last_day", Date, primary_key=True),
    _required("issued", UtcTime),
    # A core.report.Report as JSON. It is never updated.
    _required("content", Json),
)
