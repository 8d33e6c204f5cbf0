"""When to poll next. Rounds lie on a fixed grid, so every daemon agrees on them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from monitor.clock import round_down

MAX_JITTER = timedelta(seconds=20)
MAX_BACK_OFF = timedelta(hours=1)
MAX_RETRY_AFTER = timedelta(days=1)
# Some servers answer 304 for ever.
UNCONDITIONAL_EVERY = timedelta(hours=1)
ROUNDS_BEFORE_A_GAP = 3
# A date further ahead than this is wrong, and not just from a fast clock.
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Schedule:
    interval: timedelta
    timeout: timedelta

    def round_of(self, moment: datetime) -> datetime:
        return round_down(moment, self.interval)

    def next_poll(
        self, now: datetime, chance: float, failures: int = 0, retry_after: float | None = None
    ) -> datetime:
        """`chance`, from 0 to 1, sets the jitter. Failures double the wait, up to an hour."""
        rounds_to_skip = 2 ** min(max(failures - 1, 0), 20) - 1
        wait = self.interval * min(rounds_to_skip, max(MAX_BACK_OFF // self.interval - 1, 0))
        asked = timedelta(seconds=min(retry_after or 0, MAX_RETRY_AFTER.total_seconds()))
        jitter = chance * min(self.interval / 10, MAX_JITTER)
        return self.round_of(now + max(wait, asked)) + self.interval + jitter

    def last_ended_round(self, earliest_next_poll: datetime, now: datetime) -> datetime:
        """A feed keeps its due time until it has answered or timed out, holding its round open."""
        return min(self.round_of(earliest_next_poll) - self.interval, self.round_of(now))

    def follows_on(self, before: datetime | None, now: datetime) -> bool:
        """Whether polling went on between two moments without a gap."""
        return (
            before is not None
            and now - before <= ROUNDS_BEFORE_A_GAP * self.interval + self.timeout
        )
