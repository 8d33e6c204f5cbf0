"""Evaluating every rule against the database, and recording what changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from monitor.alerts.episode import Pacing, Reading, Transition, advance
from monitor.alerts.evaluation import Outcome, evaluate, notice_of
from monitor.alerts.feed_checks import check_feeds
from monitor.alerts.history import History
from monitor.alerts.kinds import watcher_of
from monitor.alerts.kinds.base import memory_of
from monitor.config import Config, Rule, Webhook
from monitor.config.rules import FEED_FAILING
from monitor.core.emotions import Emotion
from monitor.core.notice import Episode, Notice
from monitor.core.share import Tally, tally
from monitor.emotion.classifier import Classifier
from monitor.store import episodes as store
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states
from monitor.wording import notices as wording


@dataclass(frozen=True)
class CurrentShare:
    rule: Rule
    outlet: str | None
    emotions: Sequence[Emotion]
    tally: Tally

    @property
    def share(self) -> float | None:
        return self.tally.share(self.emotions, self.rule.min_headlines)

    def describe(self) -> str:
        if self.share is None:
            return f"no data ({self.tally.total} of the {self.rule.min_headlines} stories needed)"
        count = wording.number(self.tally.count(self.emotions))
        return f"{wording.percent(self.share)} ({count} of {self.tally.total} stories)"


def current_shares(connection: Connection, config: Config, now: datetime) -> list[CurrentShare]:
    """The present window of each share and shift rule, as the rule counts it."""
    watchers = [
        watcher_of(rule, config, History(connection, config.scope_of(rule), now))
        for rule in config.alerts
        if rule.scale.unit in ("share", "standard errors")
    ]
    return [
        CurrentShare(watcher.rule, outlet, watcher.emotions, tally(headlines))
        for watcher in watchers
        for outlet, headlines in [
            (each.outlet, each.headlines) for each in watcher.subjects((), now)
        ]
        or [(None, [])]
    ]


def evaluate_rules(
    database: Database, config: Config, model: Classifier, now: datetime
) -> list[Notice]:
    """Evaluate on a snapshot, then save the episodes and their messages together or not at all."""
    with database.read() as connection:
        evaluation = _Evaluation(connection, config, model, now)
        outcomes = [each for each in evaluation.run() if each.before or each.transition.episode]
    if not outcomes:
        return []
    with database.write() as connection:
        if store.recent_episodes(connection, evaluation.forgotten) != evaluation.stored:
            return []  # Another daemon has evaluated the rules meanwhile.
        for outcome in outcomes:
            evaluation.record(connection, outcome)
    return [outcome.notice for outcome in outcomes if outcome.notice]


class _Evaluation:
    def __init__(
        self, connection: Connection, config: Config, model: Classifier, now: datetime
    ) -> None:
        self.connection, self.config, self.model, self.now = connection, config, model, now
        self.forgotten = now - max(map(memory_of, config.alerts), default=timedelta())
        self.stored = store.recent_episodes(connection, self.forgotten)
        self.episodes = [self._untold_if_unheard(episode) for episode in self.stored]
        self.silences = store.active_silences(connection, now)
        self.feeds = feed_states(connection, config.feeds)

    def run(self) -> Iterator[Outcome]:
        outcomes = [each for rule in self.config.alerts for each in self._news_alerts(rule)]
        outcomes += self._feed_alerts()
        yield from outcomes
        watched = {outcome.before.id for outcome in outcomes if outcome.before}
        for episode in self.episodes:
            # Another daemon may still have a rule that this one's config lacks.
            recent = self.config.polling.schedule.follows_on(episode.checked, self.now)
            if not (episode.ended or episode.id in watched or recent):
                closed = replace(episode, ended=self.now) if episode.started else None
                yield Outcome(Reading("no data"), episode, Transition(closed))

    def _news_alerts(self, rule: Rule) -> Iterator[Outcome]:
        scope = self.config.scope_of(rule)
        history = History(self.connection, scope, self.now, self.feeds, self.model.version)
        own = [episode for episode in self.episodes if episode.rule == rule.name]
        silenced = partial(self._silenced, rule.name)
        followed = {feed.outlet for feed in self.config.feeds}
        for outcome in evaluate(watcher_of(rule, self.config, history), own, self.now, silenced):
            episode = outcome.transition.episode
            outlet = episode.subject if episode and rule.per_outlet else None
            # A removed outlet's headlines stay in the window for a while.
            if not outlet or (scope.has_outlet(outlet) and (outlet in followed or not followed)):
                yield outcome

    def _feed_alerts(self) -> Iterator[Outcome]:
        current = {(each.rule, each.subject): each for each in self.episodes if not each.ended}
        told_failing = {int(subject) for rule, subject in current if rule == FEED_FAILING}
        for check in check_feeds(self.feeds, self.config.health, told_failing, self.now):
            identity, outlet = (check.kind, str(check.state.id)), check.state.feed.outlet
            before, reading = current.get(identity), Reading(check.level)
            silenced = self._silenced(check.kind, outlet)
            transition = advance(before, identity, reading, Pacing(), self.now, silenced=silenced)
            notice = notice_of(transition, check.kind, outlet, check.trouble, self.now)
            yield Outcome(reading, before, transition, notice)

    def record(self, connection: Connection, outcome: Outcome) -> None:
        transition, notice = outcome.transition, outcome.notice
        if transition.lapsed:
            store.save_episode(connection, transition.lapsed)
        if not (episode := transition.episode):
            assert outcome.before
            store.drop_pending(connection, outcome.before)
            return
        hearers = self._hearers(episode.rule) if notice and not transition.silenced else []
        episode_id = store.save_episode(
            connection, replace(episode, queued=True) if hearers else episode
        )
        if notice:
            store.add_notice(connection, episode_id, notice, transition.silenced)
            for webhook in hearers:
                subject = f"{notice.rule} {notice.change}"
                outbox.enqueue(connection, webhook.name, subject, notice, self.now)

    def _hearers(self, name: str) -> list[Webhook]:
        routes = {rule.name: rule.webhooks for rule in self.config.alerts}
        return self.config.routed_to(routes.get(name, self.config.health.webhooks))

    def _untold_if_unheard(self, episode: Episode) -> Episode:
        """An alert that began before its webhook had a URL is sent once it has one."""
        if (
            episode.told_at
            and not (episode.queued or episode.ended)
            and self._hearers(episode.rule)
        ):
            return replace(episode, told_at=None, told_severity=None)
        return episode

    def _silenced(self, rule: str, outlet: str | None) -> bool:
        return any(
            silence.rule in (None, rule) and silence.outlet in (None, outlet)
            for silence in self.silences
        )
