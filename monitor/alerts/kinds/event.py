"""Grave events, told early and once. docs/events.md explains the decision."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

from monitor.alerts.episode import Level, Pacing, Reading
from monitor.alerts.history import History
from monitor.alerts.kinds.base import EventWatcher, Subject, window_of
from monitor.alerts.kinds.event_bar import Begun, bar_for
from monitor.config import Rule
from monitor.core.clock import DAY
from monitor.core.emotions import Emotion
from monitor.core.notice import Episode
from monitor.core.share import Counted
from monitor.events.grouping import REACH
from monitor.events.importance import gravity_of, strength
from monitor.events.lead import BAD_NEWS, SERIOUS_NEWS, lead_of, likeness
from monitor.events.tolls import read_toll

MOST_UPDATES = 2
BETWEEN_UPDATES = timedelta(minutes=30)
GRAVEST = 2.85
"""Two outlets at this gravity make an alert critical, and raise it whatever the bar."""
GROWTH = 2
FEWEST_MORE_DEAD = 5
FEWEST_MORE_OUTLETS = 4
ALIKE = 0.4
ALIKE_WITHIN = timedelta(hours=12)


@dataclass(frozen=True)
class Told:
    """What the last message about an event said."""

    title: str
    dead: float
    outlets: int
    bar: float
    adjustment: float

    def followed_by(self, later: "Told") -> "Told":
        dead, outlets = max(self.dead, later.dead), max(self.outlets, later.outlets)
        return replace(later, dead=dead, outlets=outlets)

    def is_outdone_in_dead_by(self, later: "Told") -> bool:
        return later.dead >= max(GROWTH * self.dead, self.dead + FEWEST_MORE_DEAD)

    def is_outdone_in_outlets_by(self, later: "Told") -> bool:
        return later.outlets >= max(GROWTH * self.outlets, self.outlets + FEWEST_MORE_OUTLETS)


class GraveEvent(EventWatcher):
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        super().__init__(rule, emotions, history)
        self.pacing = Pacing(most_updates=MOST_UPDATES)
        self._round: datetime | None = None
        self._bar = (0.0, 0.0)
        self._just_told: list[tuple[datetime, Told]] = []

    def read(self, subject: Subject) -> Reading:
        headlines = [each for each in subject.headlines if each.emotion in self.emotions]
        if subject.episode:
            return self._follow(subject.episode, headlines, subject.now)
        value = strength(headlines)
        if max(map(gravity_of, headlines), default=0) < BAD_NEWS:
            return Reading("clear", headlines, value)
        self._begin_round(subject)
        bar, adjustment = self._bar
        level = _level(headlines, bar)
        if level == "easing" or not (news := self._news(headlines, bar, adjustment)):
            return Reading("clear", headlines, value, bar)
        if self._repeats(news, subject):
            return Reading("clear", headlines, value, bar)
        self._just_told.append((subject.now, news))
        return Reading(level, headlines, value, bar, state=asdict(news))

    def _follow(self, episode: Episode, headlines: list[Counted], now: datetime) -> Reading:
        """The episode stays open for as long as headlines can join its event."""
        if not headlines:
            return Reading("clear" if now - episode.checked > REACH else "no data")
        told = Told(**episode.state)
        level, news = _level(headlines, told.bar), self._news(headlines, told.bar, told.adjustment)
        grown = (
            news is not None
            and news.title != told.title
            and now - (episode.told_at or now) >= BETWEEN_UPDATES
            and (
                told.is_outdone_in_dead_by(news)
                or (level != "easing" and told.is_outdone_in_outlets_by(news))
            )
        )
        state = asdict(told.followed_by(news)) if news else None
        return Reading(level, headlines, strength(headlines), told.bar, grown=grown, state=state)

    def _news(self, headlines: list[Counted], bar: float, adjustment: float) -> Told | None:
        if not (lead := lead_of(headlines, self.history.headlines)):
            return None
        dead = read_toll(lead.text.title).dead if gravity_of(lead.headline) >= SERIOUS_NEWS else 0
        outlets = len({headline.outlet for headline in headlines})
        return Told(lead.text.title, dead, outlets, bar, adjustment)

    def _repeats(self, news: Told, subject: Subject) -> bool:
        """Whether it reads like a recent alert, as it does when grouping has split an event."""
        earlier = [(each.told_at, Told(**each.state)) for each in subject.episodes if each.told_at]
        return any(
            subject.now - at < ALIKE_WITHIN
            and likeness(told.title, news.title) >= ALIKE
            and not told.is_outdone_in_dead_by(news)
            for at, told in [*earlier, *self._just_told]
        )

    def _begin_round(self, subject: Subject) -> None:
        if self._round != subject.now:
            self._round, self._just_told = subject.now, []
            day = self.timeline.between(*window_of(DAY, subject.now))
            begun = [Begun(each.since, each.state["adjustment"]) for each in subject.episodes]
            by_outlet = Counter(headline.outlet for headline in day).values()
            self._bar = bar_for(self.rule.per_week, by_outlet, begun, subject.now)


def _level(headlines: Sequence[Counted], bar: float) -> Level:
    if len({each.outlet for each in headlines if gravity_of(each) >= GRAVEST}) >= 2:
        return "critical"
    return "warning" if strength(headlines) >= bar else "easing"
