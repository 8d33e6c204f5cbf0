"""The number of stories with the rule's emotions."""

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.share import tally


class Count(Watcher):
    def read(self, subject: Subject) -> Reading:
        stories = tally(subject.headlines).count(self.emotions)
        return self.unless_blind(self.judge(stories, subject), subject)
