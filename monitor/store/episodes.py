"""Alert episodes, what was said of them, and silences."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, select

from monitor.core.notice import Episode, Notice
from monitor.core.schedule import CLOCK_SKEW
from monitor.store.rows import insert_one
from monitor.store.tables import episodes, notices, silences

_EPISODE = TypeAdapter(Episode)


def recent_episodes(connection: Connection, ended_after: datetime) -> list[Episode]:
    """The pending and firing ones, and those that ended after a time."""
    query = select(episodes).where(episodes.c.ended.is_(None) | (episodes.c.ended > ended_after))
    rows = connection.execute(query.order_by(episodes.c.id))
    return [_EPISODE.validate_python(row._asdict()) for row in rows]


def episode_of_notice(connection: Connection, notice_id: str) -> Episode | None:
    query = select(episodes).join(notices).where(notices.c.notice["id"].as_string() == notice_id)
    row = connection.execute(query).first()
    return _EPISODE.validate_python(row._asdict()) if row else None


def save_episode(connection: Connection, episode: Episode) -> int:
    columns = {name: value for name, value in vars(episode).items() if name != "id"}
    columns["tellings"] = [telling.model_dump(mode="json") for telling in episode.tellings]
    if episode.id is None:
        return insert_one(connection, episodes, **columns)
    connection.execute(episodes.update().where(episodes.c.id == episode.id).values(columns))
    return episode.id


def drop_pending(connection: Connection, episode: Episode) -> None:
    connection.execute(episodes.delete().where(episodes.c.id == episode.id))


def add_notice(connection: Connection, episode_id: int, notice: Notice, silenced: bool) -> None:
    insert_one(
        connection,
        notices,
        episode_id=episode_id,
        at=notice.at,
        change=notice.change,
        silenced=silenced,
        notice=notice.model_dump(mode="json"),
    )


def latest_notice(connection: Connection, episode: Episode) -> Notice | None:
    query = select(notices.c.notice).where(notices.c.episode_id == episode.id)
    stored = connection.scalar(query.order_by(notices.c.id.desc()).limit(1))
    return Notice.model_validate(stored) if stored else None


def add_silence(
    connection: Connection,
    rule: str | None,
    outlet: str | None,
    reason: str,
    now: datetime,
    ends: datetime,
    person: str | None = None,
) -> int:
    covered = {"rule": rule, "outlet": outlet, "started": now, "ends": ends}
    return insert_one(connection, silences, **covered, reason=reason, added_by=person)


def past_silences(connection: Connection, now: datetime, limit: int) -> Sequence[Row[Any]]:
    query = select(silences).where(silences.c.ends <= now).order_by(silences.c.ends.desc())
    return connection.execute(query.limit(limit)).all()


def active_silences(connection: Connection, now: datetime) -> Sequence[Row[Any]]:
    """A clock that is set back brings no old silence to life."""
    active = (silences.c.started <= now + CLOCK_SKEW, silences.c.ends > now)
    query = select(silences).where(*active).order_by(silences.c.id)
    return connection.execute(query).all()


def end_silence(
    connection: Connection, silence_id: int, now: datetime, person: str | None = None
) -> bool:
    active = (silences.c.id == silence_id) & (silences.c.ends > now)
    ending = silences.update().where(active).values(ends=now, ended_by=person)
    return connection.execute(ending).rowcount > 0
