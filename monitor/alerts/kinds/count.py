"""The number of stories with the rule's emotions."""

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.share import tally


class Count(Watcher):
    # A count rises and falls many times over one long event.
    tells_news_once = True

    def read(self, subject: Subject) -> Reading:
        stories = tally(subject.headlines).stories(self.emotions)
        return self.unless_blind(self.judge(stories, subject), subject)
