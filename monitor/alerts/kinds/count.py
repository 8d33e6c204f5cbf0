"""The number of stories with the rule's emotions."""

from collections.abc import Sequence

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.share import Counted, tally


class Count(Watcher):
    def read(self, subject: Subject) -> Reading:
        stories = tally(subject.headlines).stories(self.emotions)
        return self.unless_blind(self.judge(stories, subject), subject)

    def keeps_back_own(self, event: Sequence[Counted]) -> bool:
        """A count rises and falls many times while one long event is being reported."""
        return not self.follows_a_lull(event)
