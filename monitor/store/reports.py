"""Issued reports. A row is never changed."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from monitor.core.clock import Days
from monitor.store.tables import reports

_COVERED = select(reports.c.first_day, reports.c.last_day).order_by(
    reports.c.last_day.desc(), reports.c.first_day
)


def issued_days(connection: Connection) -> list[Days]:
    """What every issued report covers, newest first."""
    return list(map(Days._make, connection.execute(_COVERED)))


def issued_content(connection: Connection, days: Days) -> dict[str, Any] | None:
    this = (reports.c.first_day == days.first, reports.c.last_day == days.last)
    content: dict[str, Any] | None = connection.scalar(select(reports.c.content).where(*this))
    return content


def record_report(
    connection: Connection, days: Days, content: dict[str, Any], now: datetime
) -> None:
    connection.execute(
        reports.insert().values(
            first_day=days.first, last_day=days.last, issued=now, content=content
        )
    )


def issued_page(
    connection: Connection, offset: int, limit: int
) -> list[tuple[Days, dict[str, Any], str | None]]:
    """The days, the figure and the comparison with normal of some reports, newest first."""
    content = reports.c.content
    query = _COVERED.add_columns(content["figure"], content["versus_normal"].as_string())
    return [
        (Days(first, last), figure, verdict)
        for first, last, figure, verdict in connection.execute(query.offset(offset).limit(limit))
    ]
