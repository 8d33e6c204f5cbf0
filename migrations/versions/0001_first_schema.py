"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "day_tallies",
        sa.Column("start", TIME, nullable=False),
        sa.Column("scope", sa.BigInteger(), nullable=False),
        sa.Column("tallies", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("start", "scope"),
    )
    op.create_index("day_tallies_by_scope", "day_tallies", ["scope", "start"])
    op.create_table(
        "episodes",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("since", TIME, nullable=False),
        sa.Column("started", TIME),
        sa.Column("ended", TIME),
        sa.Column("checked", TIME, nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("told_severity", sa.Text()),
        sa.Column("told_at", TIME),
        sa.Column("told_stories", sa.JSON(), nullable=False),
        sa.Column("queued", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("episodes_by_end", "episodes", ["ended"])
    op.create_table(
        "feeds",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("outlet", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("next_poll", TIME, nullable=False),
        sa.Column("leased_until", TIME),
        sa.Column("last_success", TIME),
        sa.Column("last_new_item", TIME),
        sa.Column("failing_since", TIME),
        sa.Column("last_failure", TIME),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("etag", sa.Text()),
        sa.Column("last_modified", sa.Text()),
        sa.Column("last_full_fetch", TIME),
        sa.Column("digests", sa.JSON()),
        sa.Column("distrusted", sa.JSON()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "headline_keys",
        sa.Column("key", ID, autoincrement=False, nullable=False),
        sa.Column("headline_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "headlines",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("outlet", sa.Text(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("raw_title", sa.Text()),
        sa.Column("titles", sa.JSON()),
        sa.Column("url", sa.Text()),
        sa.Column("summary", sa.Text()),
        sa.Column("sections", sa.JSON()),
        sa.Column("tags", sa.JSON()),
        sa.Column("topics", sa.Text(), nullable=False),
        sa.Column("published", TIME, nullable=False),
        sa.Column("precision", sa.Text(), nullable=False),
        sa.Column("first_seen", TIME, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("feed_id", sa.BigInteger()),
        sa.Column("story", sa.BigInteger(), nullable=False),
        sa.Column("emotion", sa.Text()),
        sa.Column("live_emotion", sa.Text()),
        sa.Column("model_emotion", sa.Text()),
        sa.Column("model", sa.Text()),
        sa.Column("p_anger", sa.Double()),
        sa.Column("p_disgust", sa.Double()),
        sa.Column("p_fear", sa.Double()),
        sa.Column("p_happiness", sa.Double()),
        sa.Column("p_neutral", sa.Double()),
        sa.Column("p_sadness", sa.Double()),
        sa.Column("p_surprise", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("headlines_by_outlet", "headlines", ["outlet", "published", "id", "emotion"])
    op.create_index(
        "headlines_by_time",
        "headlines",
        ["published", "id", "outlet", "story", "emotion", "precision"],
    )
    op.create_table(
        "outbox",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("created", TIME, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("last_attempt", TIME),
        sa.Column("next_attempt", TIME, nullable=False),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("outbox_by_state", "outbox", ["state", "destination", "id"])
    op.create_table(
        "reports",
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("issued", TIME, nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("first_day", "last_day"),
    )
    op.create_table(
        "silences",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("rule", sa.Text()),
        sa.Column("outlet", sa.Text()),
        sa.Column("started", TIME, nullable=False),
        sa.Column("ends", TIME, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "uptime",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("started", TIME, nullable=False),
        sa.Column("ended", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "events",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("episode_id", sa.BigInteger(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("silenced", sa.Boolean(), nullable=False),
        sa.Column("notice", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["episode_id"],
            ["episodes.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("events_by_time", "events", ["at"])
    op.create_table(
        "labels",
        sa.Column("headline_id", sa.BigInteger(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("emotion", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("audit", sa.Boolean(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["headline_id"],
            ["headlines.id"],
        ),
        sa.PrimaryKeyConstraint("headline_id", "person"),
    )
    op.create_table(
        "outages",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("feed_id", sa.BigInteger(), nullable=False),
        sa.Column("started", TIME, nullable=False),
        sa.Column("ended", TIME),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed_id"],
            ["feeds.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("outages_by_feed", "outages", ["feed_id", "ended"])

    if op.get_bind().dialect.name == "sqlite":
        # Words arrive normalised, and this tokenizer only splits them at spaces.
        op.execute(
            "CREATE VIRTUAL TABLE headline_words USING fts5(words, tokenize=ascii, columnsize=0)"
        )
    else:
        op.execute(
            "CREATE TABLE headline_words (rowid bigint PRIMARY KEY, words text NOT NULL,"
            " vector tsvector GENERATED ALWAYS AS (to_tsvector('simple', words)) STORED)"
        )
        op.execute("CREATE INDEX headline_words_by_word ON headline_words USING gin (vector)")
