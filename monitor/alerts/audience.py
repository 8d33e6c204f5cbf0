"""Which channels are told of each change to an episode. No channel is told the same news twice."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from monitor.alerts.episode import ABOVE, Level, Transition
from monitor.alerts.evaluation import Outcome
from monitor.alerts.news import Heard, News
from monitor.core.notice import Change, Episode, FeedTrouble, Notice, Telling


class Announcement(NamedTuple):
    """A notice to record, and to send to these channels."""

    notice: Notice
    channels: Sequence[str]


@dataclass(frozen=True)
class Occasion:
    """One evaluation of a news rule or of a feed."""

    transition: Transition
    level: Level
    kind: str
    outlet: str | None
    now: datetime
    news: News | None = None
    feed: FeedTrouble | None = None

    @classmethod
    def of(cls, outcome: Outcome) -> "Occasion":
        watcher, subject, reading, transition = outcome
        kind, news = watcher.rule.kind, News(outcome)
        return cls(transition, reading.level, kind, subject.outlet, subject.now, news)


class Audience:
    """Hears the rules one after another, so that later ones know what earlier ones told."""

    def __init__(
        self,
        channels_of: Callable[[str], Sequence[str]],
        episodes: Iterable[Episode],
        failed: Collection[tuple[str, str]] = (),
    ) -> None:
        """`failed` holds the channel and notice of each message that could not be delivered."""
        self._channels_of, self._failed = channels_of, failed
        self._tellings = [(episode, each) for episode in episodes for each in episode.tellings]

    def announce(self, occasion: Occasion) -> tuple[Episode | None, list[Announcement]]:
        """What to record and send, and the episode with that among its tellings."""
        episode, change = occasion.transition.episode, occasion.transition.change
        if episode is None or episode.started is None:
            return episode, []
        following, joining, told_by = self._address(episode, occasion)
        if change == "firing":
            following, joining = following + joining, []
        announcements = []
        # A channel's first message about an episode is always "firing", however late it comes.
        late: Change | None = "firing" if joining else None
        for its_change, channels in ((change, following), (late, joining)):
            if its_change:
                notice = self._notice(episode, occasion, its_change, channels, told_by)
                announcements.append(Announcement(notice, channels))
                if channels:
                    episode = self._remember(episode, notice, channels, occasion.news)
        return episode, announcements

    def _address(
        self, episode: Episode, occasion: Occasion
    ) -> tuple[list[str], list[str], str | None]:
        """The channels that follow the episode and get its change, and those that join it now.

        The third part is a rule that has told this news to a channel, which is then left out.
        """
        change, news = occasion.transition.change, occasion.news
        channels = self._channels_of(episode.rule)
        if change == "resolved":
            # Whoever heard it begin hears it end, even in a silence.
            heard = [
                each for each in channels if any(self._reached(t, each) for t in episode.tellings)
            ]
            return heard, [], None
        if occasion.transition.silenced or episode.ended:
            return [], [], None
        following, joining, told_by = list[str](), list[str](), None
        for channel in channels:
            follows = any(_went_to(telling, channel) for telling in episode.tellings)
            if follows and change in ("escalated", "reminder"):
                following.append(channel)
            elif change == "update" or (occasion.level in ABOVE and not follows):
                if rule := news and news.told_by(self._heard_by([channel])):
                    told_by = rule
                else:
                    (following if follows else joining).append(channel)
        return following, joining, told_by

    def _notice(
        self,
        episode: Episode,
        occasion: Occasion,
        change: Change,
        channels: Sequence[str],
        told_by: str | None,
    ) -> Notice:
        evidence = occasion.news.evidence(self._heard_by(channels)) if occasion.news else None
        leads = [telling.lead for telling in reversed(episode.tellings) if telling.lead]
        if evidence and change != "resolved":
            leads = evidence.events
        return Notice(
            id=str(uuid4()),
            rule=episode.rule,
            kind=occasion.kind,
            change=change,
            severity=(not occasion.transition.silenced and episode.told_severity)
            or episode.severity,
            outlet=occasion.outlet,
            at=occasion.now,
            started=episode.started or occasion.now,
            lead=leads[0] if leads else None,
            told_by=None if channels else told_by,
            evidence=evidence,
            feed=occasion.feed,
        )

    def _remember(
        self, episode: Episode, notice: Notice, channels: list[str], news: News | None
    ) -> Episode:
        if notice.change == "resolved":
            return episode
        telling = Telling(
            notice=notice.id,
            at=notice.at,
            channels=channels,
            headlines=news.headlines_of(notice.lead.lead) if news and notice.lead else [],
            stories=list(episode.told_stories),
            lead=notice.lead,
        )
        self._tellings.append((episode, telling))
        return replace(episode, tellings=(*episode.tellings, telling))

    def _heard_by(self, channels: Sequence[str]) -> Heard:
        return [
            (episode, telling)
            for episode, telling in self._tellings
            if any(self._reached(telling, channel) for channel in channels)
        ]

    def _reached(self, telling: Telling, channel: str) -> bool:
        return _went_to(telling, channel) and (channel, telling.notice) not in self._failed


def _went_to(telling: Telling, channel: str) -> bool:
    return telling.channels is None or channel in telling.channels
