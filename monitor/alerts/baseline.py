"""What is normal for a scope."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from monitor.emotion.labels import Emotion
from monitor.share import Labelled, Tally, tally, tally_by_outlet

# An outlet with little history is taken to be like the rest, with the weight of this many stories.
PRIOR_STORIES = 5
# Below this many stories a window, an outlet's absence says nothing.
NOTICEABLE_STORIES = 4

Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class Baseline:
    overall: Tally
    by_outlet: Mapping[str, Tally]
    length: timedelta

    @classmethod
    def of(cls, headlines: Sequence[Labelled], episodes: Collection[Span]) -> "Baseline":
        """From past headlines, oldest first, leaving out those of alert episodes."""
        calm = list(headlines)
        for start, end in episodes:
            calm = [headline for headline in calm if not start <= headline.published <= end]
        length = calm[-1].published - calm[0].published if calm else timedelta(0)
        return cls(tally(calm), tally_by_outlet(calm), length)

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
        self, window: Mapping[str, Tally], length: timedelta, emotions: Collection[Emotion]
    ) -> float:
        """How far the share has moved only because an outlet has gone missing; else 0."""
        windows = max(self.length / length, 1)
        for outlet, past in self.by_outlet.items():
            usual = past.total / windows
            if usual >= NOTICEABLE_STORIES and window.get(outlet, Tally()).total < usual / 2:
                usual_mix = self.expected_share(self.by_outlet, emotions)
                return self.expected_share(window, emotions) - usual_mix
        return 0.0
