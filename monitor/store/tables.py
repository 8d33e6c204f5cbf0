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

SCHEMA_VERSION = "0001"
TIMED_PRECISIONS = ("time", "seen")


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops an offset without converting, so every time is stored in UTC."""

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

Headline = dict[str, Any]
"""A row of the headlines table."""

headlines = Table(
    "headlines",
    metadata,
    _id(),
    _required("outlet", Text),
    # The title and the other texts are null once pruned; the rest stays, and with it the trends.
    Column("title", Text),
    Column("raw_title", Text),
    # Null until retitled, then every title, oldest first: title, raw_title, seen, feed.
    Column("titles", Json),
    Column("url", Text),
    Column("summary", Text),
    Column("sections", Json),
    Column("tags", Json),
    # Sections and tags, normalised for filtering: |sport|رياضه|
    _required("topics", Text),
    _required("published", UtcTime),
    # "time", "date" (published is local midnight), "seen" (new since the poll before), or
    # "unknown" (undated, and possibly much older than first_seen).
    _required("precision", Text),
    _required("first_seen", UtcTime),
    # "polled" or "imported".
    _required("origin", Text),
    Column("feed_id", BigInteger),
    _required("story", BigInteger),
    # People's majority if there is one, else the model's. Null if the title is not Arabic.
    Column("emotion", Text),
    # What live rules count. Null if the headline may not trigger one; `reclassify` leaves it be.
    Column("live_emotion", Text),
    Column("model_emotion", Text),
    Column("model", Text),
    *(Column(f"p_{emotion}", Double) for emotion in EMOTIONS),
    # Covers the query behind every share.
    Index("headlines_by_time", "published", "id", "outlet", "story", "emotion", "precision"),
    Index("headlines_by_outlet", "outlet", "published", "id", "emotion"),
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
    # The title as that person saw it.
    _required("title", Text),
    _required("audit", Boolean),
    _required("at", UtcTime),
)

# A cache: any row may be deleted, and is whenever a headline of its day changes.
day_tallies = Table(
    "day_tallies",
    metadata,
    Column("start", UtcTime, primary_key=True),
    Column("scope", BigInteger, primary_key=True),
    _required("tallies", Json),
    Index("day_tallies_by_scope", "scope", "start"),
)

feeds = Table(
    "feeds",
    metadata,
    # A hash of the outlet and the URL, which may hold a password and is not stored.
    _id(),
    _required("outlet", Text),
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
    # Digests of the entries last read, which need no parsing when they come again.
    Column("digests", Json),
    # Keys of GUIDs and links that have carried two titles at once.
    Column("distrusted", Json),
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
    # The outlet, story or feed, for rules that watch each separately.
    _required("subject", Text),
    _required("since", UtcTime),
    # Null while pending.
    Column("started", UtcTime),
    Column("ended", UtcTime),
    _required("checked", UtcTime),
    # The highest reached: "warning" or "critical".
    _required("severity", Text),
    Column("told_severity", Text),
    Column("told_at", UtcTime),
    _required("told_stories", Json),
    _required("queued", Boolean),
    Index("episodes_by_end", "ended"),
)

events = Table(
    "events",
    metadata,
    _id(),
    _required("episode_id", BigInteger, ForeignKey("episodes.id")),
    _required("at", UtcTime),
    # "firing", "escalated", "update", "reminder" or "resolved".
    _required("change", Text),
    _required("silenced", Boolean),
    # monitor.core.notice.Notice as JSON. Never updated.
    _required("notice", Json),
    Index("events_by_time", "at"),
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
)

outbox = Table(
    "outbox",
    metadata,
    _id(),
    # A webhook's name, never its URL, or "email".
    _required("destination", Text),
    _required("subject", Text),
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
    # Never updated.
    _required("content", Json),
)
