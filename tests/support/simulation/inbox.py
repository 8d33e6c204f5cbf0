"""What one channel is owed and what it got. Any message that is wrong is a complaint."""

from collections import Counter
from datetime import date, timedelta

RETRIED = ("fails", "asks for a pause", "hangs", "hangs up")
FINAL = ("refuses", "refuses under 200")
# The channel takes the message, but its answer never reaches the daemon.
UNANSWERED = ("hangs", "hangs up")


class Inbox:
    def __init__(self, name, complaints):
        self.name, self._complaints = name, complaints
        self.counts = Counter()
        self.queued = []
        """The ids that the daemon has queued, in order."""
        self.owed = {}
        """News that must be told: a burst's links, or a report's day."""
        self.waiting_since = self.refused_at = None
        self._ended = {}
        """The ids that were taken or refused for good, in order."""
        self._offered, self._told = set(), set()
        self._may_repeat = set()
        self._at_backup = None
        self._last = None

    def receive(self, message, trouble, now, news):
        """`news` is the burst or the ended day that the message tells of, if any."""
        key = message["id"]
        if key in self._ended and key not in self._may_repeat:
            self._complain(f"one {message['type']} was repeated for no reason at {now}")
        elif key not in self._ended and news in self._told:
            self._complain(f"{_named(news)} was told twice, at {now}")
        self.waiting_since = (self.waiting_since or now) if trouble in RETRIED else None
        if trouble in RETRIED and trouble not in UNANSWERED:
            self.counts["refusals"] += 1
            return
        if trouble in FINAL:
            self.refused_at = now
            self.counts["refusals"] += 1
        else:
            self.counts["repeats" if key in self._ended else f"{message['type']}s"] += 1
        self._ended[key], self._last = None, key
        self._may_repeat.discard(key)
        if trouble in UNANSWERED:
            self._may_repeat.add(key)
        if news:
            self.owed.pop(news, None)
            self._offered.add(news)
            # A channel that has refused an alert is told again while the news lasts.
            if trouble not in FINAL:
                self._told.add(news)

    def expect(self, news, now):
        if news not in self._offered:
            self.owed.setdefault(news, now)

    def note_queue(self, keys):
        recent = self.queued[-2 * len(keys) :]
        self.queued += [key for key in keys if key not in recent]

    def begin_round(self):
        self._last = None

    def lose_last_answer(self):
        if self._last:
            self._may_repeat.add(self._last)

    def note_backup(self):
        self._at_backup = (
            list(self.queued),
            set(self._told),
            set(self._ended),
            self._may_repeat.copy(),
        )

    def note_restore(self):
        """What was waiting in the backup comes again, and what was queued since is forgotten."""
        queued, self._told, ended, unanswered = self._at_backup
        self._may_repeat |= unanswered | (set(queued) - ended)
        self.queued = [key for key in self.queued if key in self._ended or key in queued]
        self.owed.clear()
        self.waiting_since = self.refused_at = None

    def is_stuck(self, now):
        waited = self.waiting_since and now - self.waiting_since > timedelta(minutes=15)
        return waited or self.refused_at == now

    def settle(self):
        for news, since in self.owed.items():
            self._complain(f"{_named(news)} was never told, though due at {since}")
        if lost := [key for key in self.queued if key not in self._ended]:
            self._complain(f"{len(lost)} queued messages never arrived")
        queued = set(self.queued)
        if [key for key in self._ended if key in queued] != [
            key for key in self.queued if key in self._ended
        ]:
            self._complain("messages arrived out of order")

    def _complain(self, text):
        self._complaints.append(f"{self.name}: {text}")


def _named(news):
    return f"the report on {news}" if isinstance(news, date) else "a burst"
