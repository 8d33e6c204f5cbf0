"""A new event about a watchlist, or a surge of its mentions. docs/queries.md explains both."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from heapq import nlargest

from monitor.alerts.episode import Pacing, Reading
from monitor.alerts.history import History
from monitor.alerts.kinds.base import EventWatcher, Subject, window_of
from monitor.config import Rule
from monitor.core.clock import DAY
from monitor.core.emotions import Emotion
from monitor.core.notice import Episode
from monitor.core.share import Counted, z_score
from monitor.events.grouping import REACH
from monitor.events.importance import importance
from monitor.events.lead import lead_of, likeness
from monitor.query.forms import matches_in

WEEK = timedelta(days=7)
SUMMARY_WEIGHT = 0.4
"""What a mention in a summary is worth beside one in a title."""
RIVALS_READ = 50
"""Only this many of the largest earlier events have their titles read."""
MARGIN = 1.5
"""Each alert past the week's number needs this many times the attention."""
LOWEST_BAR_IF_COMMON = 2.5
ALIKE = 0.4

SURGE = ""
SURGE_TIMES_NORMAL = 3
SURGE_ENDS_AT = 1.5
SURGE_Z = 4
SHORTEST_PAST = timedelta(days=3)


class WatchlistNews(EventWatcher):
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        super().__init__(rule, emotions, history)
        self.pacing = Pacing(most_updates=0)
        self._in_title: dict[int, bool] = {}
        self._rivals: list[tuple[float, int, datetime]] | None = None
        self._told: list[tuple[datetime, str]] = []

    def subjects(self, episodes: Sequence[Episode], now: datetime) -> Iterator[Subject]:
        """The events come first, so that a surge which one of them explains is not told too."""
        self._rivals = None
        self._told = [
            (each.since, each.state.get("title", ""))
            for each in episodes
            if now - each.since < WEEK and (each.subject != SURGE or each.tellings)
        ]
        events = super().subjects(episodes, now)
        yield from sorted(events, key=lambda event: importance(event.headlines), reverse=True)
        surge = next((each for each in episodes if each.subject == SURGE and not each.ended), None)
        headlines = self.timeline.between(*window_of(self.rule.window, now))
        yield Subject(SURGE, None, headlines, surge, episodes, now, self.rule.window)

    def read(self, subject: Subject) -> Reading:
        if subject.name == SURGE:
            return self._surge(subject)
        if not subject.episode:
            return self._new_event(subject)
        # The episode stays open for as long as headlines can join its event.
        if subject.headlines:
            return Reading("easing", subject.headlines, self._attention(subject.headlines))
        return Reading("clear" if subject.now - subject.episode.checked > REACH else "no data")

    def usual_stories(self, reading: Reading) -> float:
        return reading.normal or 0

    def _new_event(self, subject: Subject) -> Reading:
        headlines = subject.headlines
        value, bar = self._attention(headlines), self._lowest_bar(subject)
        if value >= bar:
            bar = max(bar, self._bar(subject))
        in_passing = not self._titled(headlines) and len({each.outlet for each in headlines}) < 2
        lead = None if value < bar or in_passing else lead_of(headlines, self.history.headlines)
        if not lead or self._repeats(lead.text.title, subject.now):
            return Reading("clear", headlines, value, bar)
        self._told.append((subject.now, lead.text.title))
        return Reading("warning", headlines, value, bar, state={"title": lead.text.title})

    def _repeats(self, title: str, now: datetime) -> bool:
        """Whether it reads like a recent alert, as it does when grouping has split an event."""
        return any(now - at < REACH and likeness(title, told) >= ALIKE for at, told in self._told)

    def _lowest_bar(self, subject: Subject) -> float:
        """One headline is news of a name that is seldom mentioned, but not of one in daily use."""
        today = len(self.timeline.between(*window_of(DAY, subject.now))) - len(subject.headlines)
        earlier = self.history.past.between(*window_of(self.rule.baseline, subject.now - DAY))
        span = subject.now - earlier[0].published if earlier else DAY
        return min(max(today, len(earlier) * DAY / max(span, WEEK)), LOWEST_BAR_IF_COMMON)

    def _bar(self, subject: Subject) -> float:
        """The attention that only `per_week` of the other events a week have had.

        Once the week has had its alerts, the bar is above every other event of the week.
        """
        own, now = self.history.event_of(subject.headlines[0]), subject.now
        rivals = [(value, at) for value, event, at in self._earlier_events(now) if event != own]
        if excess := self._excess():
            return max((value for value, at in rivals if now - at < WEEK), default=1) * math.pow(
                MARGIN, excess
            )
        weeks = (now - min((at for _, at in rivals), default=now)) / WEEK
        place = max(round(self.rule.per_week * max(weeks, 1)), 1)
        return rivals[place - 1][0] if len(rivals) >= place else 0

    def _excess(self) -> float:
        """How far past the week's number the next alert would be."""
        return max(len(self._told) + 1 - max(self.rule.per_week, 1), 0)

    def _earlier_events(self, now: datetime) -> list[tuple[float, int, datetime]]:
        """The attention, the event and the time of each one's best day, the greatest first."""
        if self._rivals is None:
            days = defaultdict(list)
            for each in self.history.past.between(*window_of(self.rule.baseline, now)):
                age = (now - each.published) // self.rule.window
                days[self.history.event_of(each), age].append(each)
            most = RIVALS_READ * max(round(self.rule.per_week / 2), 1)
            largest = nlargest(most, days, key=lambda day: len(days[day]))
            scored = [
                (self._attention(days[day]), day[0], days[day][0].published) for day in largest
            ]
            self._rivals = sorted({each[1]: each for each in sorted(scored)}.values(), reverse=True)
        return self._rivals

    def _attention(self, headlines: Sequence[Counted]) -> float:
        titled = importance(self._titled(headlines))
        return titled + SUMMARY_WEIGHT * (importance(headlines) - titled)

    def _titled(self, headlines: Sequence[Counted]) -> list[Counted]:
        """Those that mention the watchlist in their title."""
        unread = [each.id for each in headlines if each.id not in self._in_title]
        for key, headline in self.history.headlines(unread).items():
            self._in_title[key] = bool(matches_in(self.history.scope.query, headline.title))
        return [each for each in headlines if self._in_title.get(each.id)]

    def _surge(self, subject: Subject) -> Reading:
        """An open surge keeps the normal that it began with, for at most `baseline`."""
        mentions, episode = len(subject.headlines), subject.episode
        if episode:
            normal = episode.state["normal"]
            lasts = subject.now - episode.since < self.rule.baseline
            over = not lasts or mentions < SURGE_ENDS_AT * max(normal, 1)
            reading = Reading("clear" if over else "easing", subject.headlines, mentions, 0, normal)
            return self.unless_blind(reading, subject)
        if (normal := self._normal_if_surging(subject)) is None:
            return Reading("clear", subject.headlines)
        threshold = SURGE_TIMES_NORMAL * normal
        state = {"normal": normal}
        return Reading("warning", subject.headlines, mentions, threshold, normal, state=state)

    def _normal_if_surging(self, subject: Subject) -> float | None:
        """A surge is a rise both in mentions and in their part of all headlines.

        The second test keeps a new feed, or polling that has resumed, from looking like one.
        """
        mentions, (start, end) = len(subject.headlines), window_of(subject.window, subject.now)
        times = SURGE_TIMES_NORMAL * MARGIN ** self._excess()
        earlier = len(self.history.past.between(start - WEEK, start))
        if mentions < times * max(earlier * subject.window / WEEK, 1):
            return None
        all_earlier = self.history.unscoped.between(start - WEEK, start)
        # An outlet that has only now been added may simply care more about the subject.
        known = {each.outlet for each in all_earlier if start - each.published >= SHORTEST_PAST}
        if not known:
            return None
        mentions = sum(each.outlet in known for each in subject.headlines)
        all_now = sum(each.outlet in known for each in self.history.unscoped.between(start, end))
        normal = earlier * all_now / len(all_earlier)
        certain = z_score(mentions, all_now, earlier, len(all_earlier)) >= SURGE_Z
        return normal if certain and mentions >= times * normal else None
