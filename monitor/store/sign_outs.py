"""The dashboard's sessions that were ended before they expired."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from monitor.store.tables import sign_outs


def is_signed_out(connection: Connection, session: int) -> bool:
    query = select(sign_outs.c.at).where(sign_outs.c.session == session)
    return connection.scalar(query) is not None


def record_sign_out(
    connection: Connection, session: int, now: datetime, lifetime: timedelta
) -> None:
    """Sessions that have expired by now are forgotten."""
    obsolete = (sign_outs.c.at < now - lifetime) | (sign_outs.c.session == session)
    connection.execute(sign_outs.delete().where(obsolete))
    connection.execute(sign_outs.insert().values(session=session, at=now))
