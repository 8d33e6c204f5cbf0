"""The built-in alerts about feeds, with no I/O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from monitor.alerts.episode import Level
from monitor.config import Config
from monitor.config.rules import FEED_FAILING, FEED_SILENT
from monitor.core.feed import FeedState, failing_outlets
from monitor.core.notice import FeedTrouble


@dataclass(frozen=True)
class FeedCheck:
    kind: str
    state: FeedState
    level: Level
    trouble: FeedTrouble


def check_feeds(
    health: Sequence[FeedState], config: Config, told_failing: Collection[int], now: datetime
) -> Iterator[FeedCheck]:
    """`told_failing` holds the ids of the feeds whose failing is already an alert."""
    down, limits = failing_outlets(health), config.health
    # An outlet that is down altogether is one alert, however many feeds it has.
    spoken_for = {state.feed.outlet for state in health if state.id in told_failing}
    for state in health:
        feed = state.feed
        level: Level = "clear" if state.answering else "no data"
        since = state.failing_since
        if since and _has_failed_until(since + limits.failing_after, state, config, now):
            if state.id in told_failing or feed.outlet not in spoken_for or feed.outlet not in down:
                level = "warning"
            spoken_for.add(feed.outlet)
        trouble = FeedTrouble(
            address=feed.address,
            since=since or now,
            cause=state.error,
            outlet_down=feed.outlet in down,
        )
        yield FeedCheck(FEED_FAILING, state, level, trouble)

        quiet_since = state.last_new_item or now
        silent = now - quiet_since >= (feed.silent_after or limits.silent_after)
        level = "no data" if not state.answering else "warning" if silent else "clear"
        trouble = FeedTrouble(address=feed.address, since=quiet_since, cause=None)
        yield FeedCheck(FEED_SILENT, state, level, trouble)


def _has_failed_until(limit: datetime, state: FeedState, config: Config, now: datetime) -> bool:
    """A feed in back-off may have recovered, so it is polled once more at the limit.

    One whose server has asked for a longer pause is not, and is judged by the clock.
    """
    paused = (state.next_poll or now) > limit + 2 * config.polling.interval
    return (now if paused else state.last_failure or now) >= limit
