"""What is normal for a scope."""

from collections.abc import Collection, Sequence
from datetime import datetime
from statistics import fmean

from monitor.core.emotions import Emotion
from monitor.core.share import Counted, tally, tally_by_outlet

# An outlet with little history is taken to be like the rest, with the weight of this many stories.
PRIOR_STORIES = 5
# An outlet has gone quiet once the others' output says that it should have had this many stories.
NOTICEABLE_STORIES = 4


class Baseline:
    def __init__(self, headlines: Sequence[Counted], emotions: Collection[Emotion]) -> None:
        self.headlines, self.overall = headlines, tally(headlines)
        self.share = self.overall.share(emotions) or 0
        by_outlet = tally_by_outlet(headlines)
        self.stories = {outlet: past.total for outlet, past in by_outlet.items()}
        self._shares = {
            outlet: (past.count(emotions) + PRIOR_STORIES * self.share)
            / (past.total + PRIOR_STORIES)
            for outlet, past in by_outlet.items()
        }

    def expected_share(self, window: Sequence[Counted]) -> float:
        """The share that a window's mix of outlets would have if each were at its normal."""
        stories = dict.fromkeys((each.outlet, each.story) for each in window if each.emotion)
        return fmean([self._shares.get(outlet, self.share) for outlet, _ in stories])

    def drop_out_effect(
        self,
        window: Sequence[Counted],
        followed: Collection[str],
        failing: Collection[str],
        quiet_since: datetime,
    ) -> float:
        """How far the share has moved only because a `followed` outlet is missing; else 0."""
        usual = {outlet: count for outlet, count in self.stories.items() if outlet in followed}
        total = sum(usual.values())
        last_seen = {headline.outlet: place for place, headline in enumerate(window)}

        def is_missing(outlet: str) -> bool:
            last, own = last_seen.get(outlet, -1), usual[outlet]
            # Measured by the others' output, so that it holds at busy hours and at quiet ones.
            overdue = (len(window) - 1 - last) * own >= NOTICEABLE_STORIES * (total - own)
            quiet = last < 0 or window[last].published < quiet_since
            return outlet in failing or (quiet and overdue)

        if not total or not any(map(is_missing, usual)):
            return 0.0
        with_all = sum(self._shares[outlet] * count for outlet, count in usual.items()) / total
        return self.expected_share(window) - with_all
