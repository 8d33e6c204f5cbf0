"""The built-in alerts about feeds, with no I/O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from monitor.alerts.episode import Level
from monitor.config.rules import FEED_FAILING, FEED_SILENT
from monitor.config.sections import Health
from monitor.core.feed import FeedState, failing_outlets
from monitor.core.notice import FeedTrouble


@dataclass(frozen=True)
class FeedCheck:
    kind: str
    state: FeedState
    level: Level
    trouble: FeedTrouble


def check_feeds(
    health: Sequence[FeedState], limits: Health, told_failing: Collection[int], now: datetime
) -> Iterator[FeedCheck]:
    """`told_failing` holds the ids of the feeds whose failing is already an alert."""
    down = failing_outlets(health)
    # An outlet that is down altogether is one alert, however many feeds it has.
    spoken_for = {state.feed.outlet for state in health if state.id in told_failing}
    for state in health:
        feed = state.feed
        level: Level = "clear" if state.answering else "no data"
        # By the last failure seen and not by the clock: a feed in back-off may have recovered.
        since, until = state.failing_since, state.last_failure
        if since and until and until - since >= limits.failing_after:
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
