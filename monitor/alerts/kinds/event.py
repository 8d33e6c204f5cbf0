"""Grave events, told early and once. docs/events.md explains the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from monitor.alerts.episode import Level, Pacing, Reading
from monitor.alerts.history import History
from monitor.alerts.kinds.base import EventWatcher, Subject, window_of
from monitor.alerts.kinds.event_bar import Bars, Begun, bars_for
from monitor.config import Rule
from monitor.core.clock import DAY
from monitor.core.emotions import Emotion
from monitor.core.event import Event
from monitor.core.frozen import Frozen
from monitor.core.notice import Episode
from monitor.core.share import Counted, is_wanted
from monitor.events.grouping import REACH
from monitor.events.importance import gravity_of, strength
from monitor.events.lead import BAD_NEWS, lead_of, likeness, named_apart
from monitor.events.tolls import read_toll

# News is among the gravest once two outlets have a headline of this gravity.
GRAVEST = 2.6
MOST_UPDATES = 2
BETWEEN_UPDATES = timedelta(minutes=30)
GROWTH = 2
FEWEST_MORE_DEAD = 5
FEWEST_MORE_OUTLETS = 4
FAR_GRAVER = 1
# The bar can fall to this part of itself while an event is in the window.
NEARLY = 0.75
ALIKE = 0.4
ALIKE_WITHIN = timedelta(hours=12)


class Account(Frozen):
    """What a message says of an event. An episode's state is its last one."""

    title: str
    dead: float
    outlets: int
    bars: Bars

    def has_far_more_outlets_than(self, earlier: "Account") -> bool:
        return self.outlets >= max(GROWTH * earlier.outlets, earlier.outlets + FEWEST_MORE_OUTLETS)


@dataclass
class _Round:
    """What the events of one evaluation share."""

    now: datetime
    bars: Bars
    lately_told: list[Account]


class GraveEvent(EventWatcher):
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        super().__init__(rule, emotions, history)
        self.pacing = Pacing(most_updates=MOST_UPDATES)
        self._round: _Round | None = None

    def read(self, subject: Subject) -> Reading:
        headlines = [each for each in subject.headlines if is_wanted(each.emotion, self.emotions)]
        if subject.episode:
            return self._follow(subject.episode, headlines, subject.now)
        value = strength(headlines)
        calm = Reading("clear", headlines, value)
        # A hundred harmless headlines can add up to any strength.
        if max(map(gravity_of, headlines), default=0) < BAD_NEWS:
            return calm
        this_round = self._round_of(subject)
        level, bar = _level(headlines, this_round.bars)
        if level == "easing":
            return replace(calm, level="easing") if value >= NEARLY * bar else calm
        account = self._account(headlines, this_round.bars)
        if not account or any(_repeats(account, told) for told in this_round.lately_told):
            return calm
        this_round.lately_told.append(account)
        return Reading(level, headlines, value, bar, state=account.model_dump(mode="json"))

    def has_outgrown(self, reading: Reading, told: Event) -> bool:
        if not (lead := lead_of(reading.headlines, self.history.headlines)):
            return False
        graver = told.gravity is not None and gravity_of(lead.headline) >= told.gravity + FAR_GRAVER
        return graver or _far_more_dead(lead.dead, read_toll(told.title).dead)

    def _follow(self, episode: Episode, headlines: list[Counted], now: datetime) -> Reading:
        """The episode stays open for as long as a headline can still join its event."""
        if not headlines:
            return Reading("clear" if now - episode.checked > REACH else "no data")
        if not (told := _told_in(episode)) or not (latest := self._account(headlines, told.bars)):
            return Reading("clear")
        level, bar = _level(headlines, told.bars)
        quiet_for = now - (episode.told_at or now)
        turned = quiet_for >= ALIKE_WITHIN and not _repeats(latest, told)
        surging = level != "easing" and (turned or latest.has_far_more_outlets_than(told))
        grown = (
            (surging or _far_more_dead(latest.dead, told.dead))
            and latest.title != told.title
            and quiet_for >= BETWEEN_UPDATES
        )
        highest = {
            "dead": max(told.dead, latest.dead),
            "outlets": max(told.outlets, latest.outlets),
        }
        state = latest.model_dump(mode="json") | highest
        return Reading(level, headlines, strength(headlines), bar, grown=grown, state=state)

    def _account(self, headlines: list[Counted], bars: Bars) -> Account | None:
        if not (lead := lead_of(headlines, self.history.headlines)):
            return None
        outlets = len({headline.outlet for headline in headlines})
        return Account(title=lead.text.title, dead=lead.dead, outlets=outlets, bars=bars)

    def _round_of(self, subject: Subject) -> _Round:
        now = subject.now
        if not self._round or self._round.now != now:
            earlier = [(each, told) for each in subject.episodes if (told := _told_in(each))]
            begun = [Begun(each.since, told.bars.adjustment) for each, told in earlier]
            day = self.timeline.between(*window_of(max(DAY, subject.window), now))
            self._round = _Round(
                now,
                bars_for(self.rule.per_week, day, begun, now),
                [
                    told
                    for each, told in earlier
                    if each.told_at and now - each.told_at < ALIKE_WITHIN
                ],
            )
        return self._round


def _told_in(episode: Episode) -> Account | None:
    """None for an episode from when the rule's name belonged to another kind."""
    return Account.model_validate(episode.state) if "bars" in episode.state else None


def _level(headlines: Sequence[Counted], bars: Bars) -> tuple[Level, float]:
    """The level of an event, and the bar that decides it."""
    value = strength(headlines)
    gravest_outlets = {each.outlet for each in headlines if gravity_of(each) >= GRAVEST}
    if len(gravest_outlets) >= 2 and value >= bars.gravest:
        return "critical", bars.gravest
    return "warning" if value >= bars.warning else "easing", bars.warning


def _far_more_dead(dead: float, earlier: float) -> bool:
    return dead >= max(GROWTH * earlier, earlier + FEWEST_MORE_DEAD)


def _repeats(account: Account, told: Account) -> bool:
    """Whether it reads like what was told, as it does where grouping has split an event."""
    return (
        likeness(account.title, told.title) >= ALIKE
        and not _far_more_dead(account.dead, told.dead)
        and not named_apart(account.title, told.title)
    )
