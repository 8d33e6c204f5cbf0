"""The number of outlets that report one event."""

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import EventWatcher, Subject


class Spread(EventWatcher):
    def read(self, subject: Subject) -> Reading:
        outlets = {each.outlet for each in subject.headlines if each.emotion in self.emotions}
        return self.unless_blind(self.judge(len(outlets), subject), subject)
