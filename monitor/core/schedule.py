"""When to poll next. Rounds lie on a fixed grid, so every daemon agrees on them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from monitor.core.clock import round_down

MAX_JITTER = timedelta(seconds=20)
MAX_BACK_OFF = timedelta(hours=1)
# A feed is fetched in full this often, because some servers answer 304 for ever.
UNCONDITIONAL_EVERY = timedelta(hours=1)
ROUNDS_BEFORE_A_GAP = 3
# A date further ahead than this is wrong, and not just from a fast clock.
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Schedule:
    interval: timedelta
    timeout: timedelta

    @property
    def lease(self) -> timedelta:
        """How long a feed stays with the daemon that took it, unless its poll ends first."""
        return 2 * self.timeout

    def is_late(self, leased_until: datetime | None, now: datetime) -> bool:
        """Whether a feed was taken longer ago than one fetch may last."""
        return leased_until is not None and now - (leased_until - self.lease) > self.timeout

    def round_of(self, moment: datetime) -> datetime:
        return round_down(moment, self.interval)

    def next_poll(self, now: datetime, chance: float, wait: timedelta = timedelta(0)) -> datetime:
        """A time in the first round after `wait`. `chance`, from 0 to 1, sets the jitter."""
        jitter = chance * min(self.interval / 10, MAX_JITTER)
        return self.round_of(now + wait) + self.interval + jitter

    def back_off(
        self, failures: int, until_alert: timedelta, retry_after: float | None
    ) -> timedelta:
        """Failures double the wait, up to an hour, but never past the time for an alert."""
        doubled = 2 ** min(failures - 1, 20)
        wait: timedelta = self.interval * (min(doubled, max(MAX_BACK_OFF // self.interval, 1)) - 1)
        if until_alert > timedelta(0):
            wait = min(wait, until_alert)
        return max(wait, timedelta(seconds=retry_after or 0))

    def last_ended_round(self, earliest_next_poll: datetime, now: datetime) -> datetime:
        """The latest round in which every feed has answered or timed out."""
        return min(self.round_of(earliest_next_poll) - self.interval, self.round_of(now))

    def follows_on(self, before: datetime | None, now: datetime) -> bool:
        """Whether polling went on between two moments without a gap."""
        return (
            before is not None
            and abs(now - before) <= ROUNDS_BEFORE_A_GAP * self.interval + self.timeout
        )
