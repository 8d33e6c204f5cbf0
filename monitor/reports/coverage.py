"""When the monitor could not see the news, or saw another mix of it than usual."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import day_start, local_day
from monitor.core.report import Figure, Gap, Segment
from monitor.store.feeds import last_round
from monitor.store.history import first_run, outages_during, uptime_during

PLENTY = 5
"""An outlet with this many stories a day is unlikely to have none by chance."""
NOTABLE_SHIFT = 0.03


def find_gaps(
    connection: Connection, config: Config, start: datetime, end: datetime, now: datetime
) -> list[Gap]:
    """The gaps within a time. Days before the first run were imported, so they have none."""
    end = min(end, now)
    found = [*_stops(connection, config, start, end, now), *_outages(connection, start, end)]
    return [
        gap.model_copy(update={"ongoing": gap.end == now}) for gap in found if gap.start < gap.end
    ]


def absent_outlets(
    outlets: Sequence[Segment], configured: Collection[str], normal_days: int
) -> tuple[str, ...]:
    """The outlets that have no headline although they are polled, or usually have plenty."""
    return tuple(
        each.name
        for each in outlets
        if not each.figure.total
        and (each.name in configured or (each.normal and each.normal.total >= PLENTY * normal_days))
    )


def notable_share(expected: Figure | None, normal: Figure | None) -> float | None:
    """The normal share with the present mix of outlets, unless it is much the same."""
    if not expected or not normal or expected.share is None or normal.share is None:
        return None
    return expected.share if abs(expected.share - normal.share) >= NOTABLE_SHIFT else None


def _stops(
    connection: Connection, config: Config, start: datetime, end: datetime, now: datetime
) -> Iterator[Gap]:
    began = first_run(connection)
    if began is None:
        return
    if start < began <= end:
        that_midnight = day_start(local_day(began, config.timezone), config.timezone)
        yield Gap(kind="unstarted", start=that_midnight, end=began)
    covered_until = max(start, began)
    for span in uptime_during(connection, start, end):
        yield Gap(kind="stopped", start=covered_until, end=span.started)
        covered_until = max(covered_until, span.ended)
    latest = last_round(connection)
    if latest and config.polling.schedule.follows_on(latest.ended, now):
        # The time since the last round is only the wait for the next.
        end = min(end, latest.ended)
    yield Gap(kind="stopped", start=covered_until, end=end)


def _outages(connection: Connection, start: datetime, end: datetime) -> list[Gap]:
    """Overlapping outages of one outlet's feeds are joined into one gap if they have one cause."""
    gaps: list[Gap] = []
    alike = attrgetter("outlet", "cause")
    for outage in sorted(outages_during(connection, start, end), key=alike):
        since, until = max(outage.started, start), min(outage.ended or end, end)
        if gaps and alike(gaps[-1]) == alike(outage) and since <= gaps[-1].end:
            overlapped = gaps.pop()
            since, until = overlapped.start, max(until, overlapped.end)
        gaps.append(
            Gap(kind="feed", start=since, end=until, outlet=outage.outlet, cause=outage.cause)
        )
    return sorted(gaps, key=attrgetter("outlet", "start"))
