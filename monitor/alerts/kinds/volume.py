"""Stories as a multiple of the median for the same hours on earlier days."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from monitor.alerts.episode import ABOVE, Reading
from monitor.alerts.kinds.base import Subject, window_of
from monitor.alerts.kinds.normal import NormalWatcher, Span
from monitor.core.clock import DAY
from monitor.core.share import Counted, tally

FEWEST_DAYS = 3


class Volume(NormalWatcher):
    def read(self, subject: Subject) -> Reading:
        """Days with no headline are left out, as are outlets that were missing on most days.

        That way neither downtime nor a new outlet looks like a surge.
        """
        if len(subject.headlines) < self.rule.min_headlines and not subject.episode:
            return Reading("no data", subject.headlines)
        publishing = {
            hours: outlets
            for hours in self._same_hours_on_earlier_days(subject)
            if (outlets := {each.outlet for each in self.history.unscoped.between(*hours)})
        }
        if len(publishing) < FEWEST_DAYS:
            return Reading("no data", subject.headlines)
        presence = Counter(outlet for outlets in publishing.values() for outlet in outlets)

        def regular(headlines: Sequence[Counted]) -> list[Counted]:
            return [each for each in headlines if presence[each.outlet] > len(publishing) / 2]

        episode = subject.episode
        if episode and episode.state and subject.now - episode.since < self.rule.baseline:
            normal = episode.state["normal"]
        else:
            days = [regular(self.past(subject, *hours)) for hours in publishing]
            normal = max(median(tally(day).stories(self.emotions) for day in days), 1)
        subject = subject._replace(headlines=regular(subject.headlines))
        stories = tally(subject.headlines).stories(self.emotions)
        reading = replace(self.judge(stories / normal, subject, normal), state={"normal": normal})
        if reading.level in ABOVE and stories < self.rule.min_headlines:
            reading = replace(reading, level="easing")
        return self.unless_blind(reading, subject)

    def usual_stories(self, reading: Reading) -> float:
        return reading.normal or 0

    def _same_hours_on_earlier_days(self, subject: Subject) -> list[Span]:
        until, spans = self.calm(subject)
        first = (subject.now - until + self.rule.window) // DAY + 1
        days = reversed(range(first, first + self.rule.baseline // DAY))
        return [
            (start, end)
            for start, end in (window_of(self.rule.window, subject.now - day * DAY) for day in days)
            if not any(start <= last and earliest <= end for earliest, last in spans)
        ]
