"""The number of outlets that report one event."""

from collections.abc import Sequence

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import EventWatcher, Subject
from monitor.core.share import Counted, is_wanted


class Spread(EventWatcher):
    def read(self, subject: Subject) -> Reading:
        outlets = {
            each.outlet for each in subject.headlines if is_wanted(each.emotion, self.emotions)
        }
        return self.unless_blind(self.judge(len(outlets), subject), subject)

    def keeps_back_own(self, event: Sequence[Counted]) -> bool:
        return not self.follows_a_lull(event)
