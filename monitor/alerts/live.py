"""Evaluating every rule against the database, and recording what changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import chain

from sqlalchemy import Connection

from monitor.alerts.audience import Announcement, Audience, Occasion
from monitor.alerts.episode import Pacing, Reading, Transition, advance
from monitor.alerts.evaluation import evaluate
from monitor.alerts.feed_checks import check_feeds
from monitor.alerts.history import stored_history
from monitor.alerts.kinds import in_speaking_order, watcher_of
from monitor.alerts.kinds.base import memory_of
from monitor.config import Config
from monitor.config.rules import FEED_FAILING
from monitor.core.notice import Episode, Notice
from monitor.emotion.classifier import Classifier
from monitor.store import episodes as store
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states
from monitor.store.future import last_before_set_back

ATTEMPTS = 3
CLOCK_SKEW = timedelta(minutes=2)


def evaluate_rules(
    database: Database, config: Config, model: Classifier, now: datetime
) -> list[Notice]:
    """Evaluate on a snapshot, then save the episodes and their messages together or not at all."""
    forgotten = now - max(map(memory_of, config.rules), default=timedelta())
    for _ in range(ATTEMPTS):
        with database.read() as connection:
            episodes = store.recent_episodes(connection, forgotten)
            entries = list(_Evaluation(connection, config, model, episodes, now).run())
        if not entries:
            break
        with database.write() as connection:
            # They differ if another daemon has recorded its own evaluation meanwhile.
            if store.recent_episodes(connection, forgotten) == episodes:
                return [notice for entry in entries for notice in entry.record(connection)]
    return []


@dataclass(frozen=True)
class _Entry:
    """What is to be recorded of one episode."""

    before: Episode | None
    transition: Transition
    announcements: Sequence[Announcement] = ()

    def record(self, connection: Connection) -> Iterator[Notice]:
        if self.transition.lapsed:
            store.save_episode(connection, self.transition.lapsed)
        if self.transition.episode is None:
            assert self.before
            store.drop_pending(connection, self.before)
            return
        episode_id = store.save_episode(connection, self.transition.episode)
        for notice, channels in self.announcements:
            store.add_notice(connection, episode_id, notice, self.transition.silenced)
            for channel in channels:
                subject = f"{notice.rule} {notice.change}"
                outbox.enqueue(connection, channel, subject, notice, notice.at)
            yield notice


class _Evaluation:
    def __init__(
        self,
        connection: Connection,
        config: Config,
        model: Classifier,
        episodes: Sequence[Episode],
        now: datetime,
    ) -> None:
        self.connection, self.config, self.model = connection, config, model
        # Going back before another daemon's evaluation would undo what it has just seen.
        just_after = [each.checked for each in episodes if each.checked - now < CLOCK_SKEW]
        self.episodes, self.now = episodes, max([now, *just_after])
        self.silences = store.active_silences(connection, now)
        self.feeds = feed_states(connection, config.feeds)
        failed = outbox.failed_since(connection, min([now, *(each.since for each in episodes)]))
        self.audience = Audience(self._channels_of, episodes, failed)

    def run(self) -> Iterator[_Entry]:
        watched = set()
        for before, occasion in chain(self._news_alerts(), self._feed_alerts()):
            episode, announcements = self.audience.announce(occasion)
            if before or episode:
                watched.add(before and before.id)
                yield _Entry(before, replace(occasion.transition, episode=episode), announcements)
        for episode in self.episodes:
            # Another daemon may still have a rule that this one's config lacks.
            recent = self.config.polling.schedule.follows_on(episode.checked, self.now)
            if not (episode.ended or episode.id in watched or recent):
                closed = replace(episode, ended=self.now) if episode.started else None
                yield _Entry(episode, Transition(closed))

    def _news_alerts(self) -> Iterator[tuple[Episode | None, Occasion]]:
        followed = {feed.outlet for feed in self.config.feeds}
        # A clock that is behind would otherwise have old news told again.
        old = last_before_set_back(self.connection, self.now)
        history_of = cache(
            partial(
                stored_history, self.connection, now=self.now, feeds=self.feeds, model=self.model
            )
        )
        for rule in in_speaking_order(self.config.rules):
            scope = self.config.scope_of(rule)
            history = history_of(scope, unlabelled=rule.counts_mentions, live_after_id=old)
            watcher = watcher_of(rule, self.config, history)
            own = [episode for episode in self.episodes if episode.rule == rule.name]
            subjects = watcher.subjects(own, self.now)
            for outcome in evaluate(watcher, subjects, partial(self._silenced, rule.name)):
                outlet = outcome.subject.outlet
                # A removed outlet's headlines stay in the window for a while.
                if not outlet or (scope.has_outlet(outlet) and outlet in (followed or [outlet])):
                    yield outcome.subject.episode, Occasion.of(outcome)

    def _feed_alerts(self) -> Iterator[tuple[Episode | None, Occasion]]:
        current = {(each.rule, each.subject): each for each in self.episodes if not each.ended}
        told_failing = {int(subject) for rule, subject in current if rule == FEED_FAILING}
        for check in check_feeds(self.feeds, self.config, told_failing, self.now):
            identity, outlet = (check.kind, str(check.state.id)), check.state.feed.outlet
            before, reading = current.get(identity), Reading(check.level)
            silenced = self._silenced(check.kind, outlet)
            transition = advance(before, identity, reading, Pacing(), self.now, silenced=silenced)
            yield (
                before,
                Occasion(transition, check.level, check.kind, outlet, self.now, feed=check.trouble),
            )

    def _channels_of(self, rule: str) -> list[str]:
        routes = {each.name: each.webhooks for each in self.config.rules}
        named = routes.get(rule, self.config.health.webhooks)
        webhooks = [webhook.name for webhook in self.config.routed_to(named)]
        return webhooks + self.config.alerts_by_email(named)

    def _silenced(self, rule: str, outlet: str | None) -> bool:
        return any(
            silence.rule in (None, rule) and silence.outlet in (None, outlet)
            for silence in self.silences
        )
