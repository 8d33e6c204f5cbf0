"""Replaying history through the very rule code that the daemon runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from operator import attrgetter

from sqlalchemy import Connection

from monitor.alerts.audience import Announcement, Audience, Occasion
from monitor.alerts.evaluation import INACTIVE, Outcome, evaluate
from monitor.alerts.history import History
from monitor.alerts.kinds import in_speaking_order, watcher_of
from monitor.alerts.kinds.base import EventWatcher, Watcher, memory_of
from monitor.alerts.kinds.event import GraveEvent
from monitor.alerts.replay import Recording
from monitor.config import Config, Rule
from monitor.core.clock import DAY, INSTANT, round_down
from monitor.core.errors import InputError
from monitor.core.kinds import SHARE_UNITS
from monitor.core.notice import Episode, Notice
from monitor.core.selection import Scope
from monitor.core.share import Counted
from monitor.store.tallies import count_timed_days, stored_span

FINEST_STEP = timedelta(minutes=1)


@dataclass
class Fired:
    """An episode that got past pending."""

    episode: Episode
    peak: float = 0
    announcements: list[Announcement] = field(default_factory=list)

    @property
    def length(self) -> timedelta:
        return self.episode.checked - (self.episode.started or self.episode.since)

    @property
    def sent(self) -> list[Notice]:
        return [notice for notice, channels in self.announcements if channels]


@dataclass
class Track:
    """One rule's way through a backtest."""

    watcher: Watcher
    fired: dict[tuple[str, datetime], Fired] = field(default_factory=dict)
    values: list[float] = field(default_factory=list)
    """Every value that the rule measured."""
    episodes: list[Episode] = field(default_factory=list)
    """The open ones and those that ended lately, the oldest first."""
    calm: dict[str, Sequence[Counted]] = field(default_factory=dict)
    """The window of each subject that was far from firing. It stays so until that changes."""

    def advance(self, now: datetime, audience: Audience | None) -> bool:
        """Evaluate the rule. Returns whether time alone may change something by the next step."""
        watcher = self.watcher
        watcher.history.now = now
        subjects = [
            each
            for each in watcher.subjects(self.episodes, now)
            if each.episode or self.calm.get(each.name) != each.headlines
        ]
        outcomes, restless = list(evaluate(watcher, subjects)), False
        for _, subject, reading, transition in outcomes:
            self.values += [] if reading.value is None else [reading.value]
            if transition.episode or (reading.level == "easing" and reading.normal is not None):
                self.calm.pop(subject.name, None)
                restless = watcher.pacing.most_updates is None
            elif not isinstance(watcher, EventWatcher):
                self.calm[subject.name] = subject.headlines
        if isinstance(watcher, GraveEvent):
            # The bar moves, and an update falls due, with no new headline.
            near = [each.subject.headlines for each in outcomes if each.reading.level != "clear"]
            watcher.unsettled = [headlines[-1] for headlines in near if headlines]
            restless = bool(watcher.unsettled)
        forgotten = now - memory_of(watcher.rule)
        claimed = {id(subject.episode) for subject in subjects}
        episodes = [
            each if each.ended else self._keep(replace(each, ended=now))
            for each in self.episodes
            if id(each) not in claimed and each.started and (each.ended or now) > forgotten
        ]
        for outcome in outcomes:
            if outcome.transition is not INACTIVE:
                episodes += self._follow(outcome, audience)
        self.episodes = sorted(episodes, key=attrgetter("since"))
        return restless

    def _follow(self, outcome: Outcome, audience: Audience | None) -> Iterator[Episode]:
        if lapsed := outcome.transition.lapsed:
            yield self._keep(lapsed)
        episode, announcements = outcome.transition.episode, list[Announcement]()
        if episode and audience:
            episode, announcements = audience.announce(Occasion.of(outcome))
        if episode:
            yield self._keep(episode, outcome.reading.value or 0, announcements)

    def _keep(
        self, episode: Episode, value: float = 0, announcements: Sequence[Announcement] = ()
    ) -> Episode:
        if episode.started:
            fired = self.fired.setdefault((episode.subject, episode.since), Fired(episode))
            fired.episode, fired.peak = episode, max(fired.peak, value)
            fired.announcements += announcements
        return episode


@dataclass(frozen=True)
class Backtest:
    history_of: Callable[[Scope, bool], History]
    config: Config
    start: datetime
    end: datetime
    days: float
    """What rates are counted over: the days that have headlines."""

    @classmethod
    def of_stored(
        cls, connection: Connection, config: Config, start: datetime | None, end: datetime | None
    ) -> "Backtest":
        """Imports are included. Headlines with no known hour are not."""
        if not (span := stored_span(connection)):
            raise InputError("no headlines are stored yet; run the daemon or import an archive")
        oldest, after_newest = span[0], span[1] + INSTANT
        start, end = max(start or oldest, oldest), min(end or after_newest, after_newest)
        memory = max(map(memory_of, config.rules), default=timedelta())
        recording = Recording(connection, start - memory, end)
        days = min(count_timed_days(connection, start, end, config.timezone), (end - start) / DAY)
        return cls(recording.history, config, start, end, max(days, 1))

    def watcher(self, rule: Rule) -> Watcher:
        history = self.history_of(self.config.scope_of(rule), rule.counts_mentions)
        return watcher_of(rule, self.config, history)

    def a_week(self, count: int) -> float:
        return 7 * count / self.days

    def run(
        self, rules: Sequence[Rule], *, with_messages: bool = True, finest: timedelta = FINEST_STEP
    ) -> dict[str, Track]:
        """Replay the rules together, so that none repeats what another has told."""
        tracks = [Track(self.watcher(rule)) for rule in in_speaking_order(rules)]
        shortest = min(self.config.polling.interval, *(rule.window for rule in rules))
        step = max(shortest, finest)
        audience = Audience(self._channels_of, ()) if with_messages else None
        due = defaultdict(set)
        for place, track in enumerate(tracks):
            for moment in self._changes(track.watcher):
                due[round_down(moment - INSTANT, step) + step].add(place)
        restless = set(range(len(tracks)))
        now = round_down(self.start, step) + step
        due[now] |= due.pop(now - step, set())
        while now < self.end + step:
            places = sorted(restless.union(due.pop(now, ())))
            restless = {place for place in places if tracks[place].advance(now, audience)}
            now += step
        return {track.watcher.rule.name: track for track in tracks}

    def _changes(self, watcher: Watcher) -> Iterator[datetime]:
        """When a calm rule may begin to fire. A share also rises when a headline leaves it."""
        is_share = watcher.rule.scale.unit in SHARE_UNITS
        for headline in watcher.timeline.between(self.start - watcher.windows[-1], self.end):
            yield headline.published
            for window in watcher.windows if is_share else ():
                yield headline.published + window

    def _channels_of(self, name: str) -> Sequence[str]:
        """Every webhook is taken to work, and a config with none to have one."""
        routed = next((rule.webhooks for rule in self.config.rules if rule.name == name), None)
        every = [webhook.name for webhook in self.config.webhooks]
        every += self.config.alerts_by_email(None)
        return (every or [""]) if routed is None else routed
