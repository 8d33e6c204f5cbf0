"""What is normal for a scope."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from monitor.core.emotions import Emotion
from monitor.core.share import Counted, Tally, tally, tally_by_outlet

# An outlet with little history is taken to be like the rest, with the weight of this many stories.
PRIOR_STORIES = 5
# An outlet has gone quiet once the others' output says that it should have had this many stories.
NOTICEABLE_STORIES = 4


class Baseline:
    def __init__(self, headlines: Sequence[Counted]) -> None:
        self.headlines = headlines
        self.overall = tally(headlines)
        self.by_outlet = tally_by_outlet(headlines)

    def expected_share(self, window: Mapping[str, Tally], emotions: Collection[Emotion]) -> float:
        """The share that a window's mix of outlets would have if each were at its normal."""
        overall = self.overall.share(emotions) or 0
        expected = 0.0
        for outlet, present in window.items():
            past = self.by_outlet.get(outlet, Tally())
            normal = (past.count(emotions) + PRIOR_STORIES * overall) / (past.total + PRIOR_STORIES)
            expected += normal * present.total
        return expected / sum(present.total for present in window.values())

    def drop_out_effect(
        self,
        window: Sequence[Counted],
        emotions: Collection[Emotion],
        followed: Collection[str],
        failing: Collection[str],
        quiet_since: datetime,
    ) -> float:
        """How far the share has moved only because a `followed` outlet is missing; else 0."""
        usual = {outlet: past for outlet, past in self.by_outlet.items() if outlet in followed}
        total = sum(past.total for past in usual.values())
        last_seen = {headline.outlet: place for place, headline in enumerate(window)}

        def is_missing(outlet: str) -> bool:
            last, own = last_seen.get(outlet, -1), usual[outlet].total
            # Measured by the others' output, so that it holds at busy hours and at quiet ones.
            overdue = (len(window) - 1 - last) * own >= NOTICEABLE_STORIES * (total - own)
            quiet = last < 0 or window[last].published < quiet_since
            return outlet in failing or (quiet and overdue)

        if not any(map(is_missing, usual)):
            return 0.0
        present = tally_by_outlet(window)
        return self.expected_share(present, emotions) - self.expected_share(usual, emotions)
