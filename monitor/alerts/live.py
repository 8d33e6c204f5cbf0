"""Evaluating every rule against the database, and recording what changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from sqlalchemy import Connection

from monitor.alerts import evidence
from monitor.alerts.episode import Step, Timing, advance
from monitor.alerts.feed_checks import check_feeds
from monitor.alerts.stored_history import StoredHistory
from monitor.alerts.watcher import Watcher, emotions_of, memory_of, window_of
from monitor.config import Config, Rule, Webhook
from monitor.config.rules import FEED_FAILING, FEED_SILENT
from monitor.core.emotions import Emotion
from monitor.core.notice import Episode, Evidence, FeedTrouble, Notice, NoticeKind
from monitor.core.share import Tally, tally
from monitor.store import episodes as store
from monitor.store import outbox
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
    shares = []
    for rule in config.alerts:
        if rule.kind in ("share", "shift"):
            history = StoredHistory(connection, config.scope_of(rule), (), None, now)
            watcher = Watcher(rule, emotions_of(rule, config), history)
            groups = watcher.by_subject(history.window(*window_of(rule, now))) or {"": []}
            shares += [
                CurrentShare(rule, subject or None, watcher.emotions, tally(headlines))
                for subject, headlines in sorted(groups.items())
            ]
    return shares


def evaluate_rules(
    connection: Connection, config: Config, model: str, now: datetime
) -> list[Notice]:
    """Call in a write transaction: an episode and its messages are saved together or not at all."""
    return list(_Evaluation(connection, config, now).run(model))


class _Evaluation:
    def __init__(self, connection: Connection, config: Config, now: datetime) -> None:
        self.connection, self.config, self.now = connection, config, now
        memory = max(map(memory_of, config.alerts), default=timedelta())
        stored = store.recent_episodes(connection, now - memory)
        self.episodes = [self._untold_if_unheard(episode) for episode in stored]
        self.open = {(each.rule, each.subject): each for each in self.episodes if not each.ended}
        self.silences = store.active_silences(connection, now)
        self.health = feed_states(connection, config.feeds)

    def run(self, model: str) -> Iterator[Notice]:
        self._withdraw_the_unconfigured()
        for rule in self.config.alerts:
            yield from self._news_alerts(rule, model)
        yield from self._feed_alerts()

    def _news_alerts(self, rule: Rule, model: str) -> Iterator[Notice]:
        scope = self.config.scope_of(rule)
        emotions = emotions_of(rule, self.config)
        any_model_will_do = rule.kind == "volume" and rule.emotions is None
        history = StoredHistory(
            self.connection, scope, self.health, None if any_model_will_do else model, self.now
        )
        watcher = Watcher(rule, emotions, history)
        episodes = [
            episode
            for episode in self.episodes
            if episode.rule == rule.name
            and (episode.ended or (rule.name, episode.subject) in self.open)
        ]
        for outcome in watcher.evaluate(episodes, self.now, partial(self._silenced, rule.name)):
            if outcome.step.episode and not self._is_watched(rule.name, outcome.subject):
                continue  # A removed outlet's headlines are still in the window.
            outlet = watcher.outlet(outcome.subject)
            seen = None
            if outcome.step.change:
                failing = history.failing(outlet)
                seen = evidence.gather(
                    self.connection, watcher, outcome, episodes, failing, self.now
                )
            yield from self._record(outcome.before, outcome.step, rule.kind, outlet, seen)

    def _feed_alerts(self) -> Iterator[Notice]:
        limits = self.config.health
        told_failing = {int(subject) for rule, subject in self.open if rule == FEED_FAILING}
        for check in check_feeds(self.health, limits, told_failing, self.now):
            identity, outlet = (check.kind, str(check.state.id)), check.state.feed.outlet
            before, silenced = self.open.get(identity), self._silenced(check.kind, outlet)
            step = advance(before, identity, check.level, Timing(), self.now, silenced=silenced)
            yield from self._record(before, step, check.kind, outlet, check.trouble)

    def _record(
        self,
        before: Episode | None,
        step: Step,
        kind: NoticeKind,
        outlet: str | None,
        seen: Evidence | FeedTrouble | None,
    ) -> Iterator[Notice]:
        if step.lapsed:
            store.save_episode(self.connection, step.lapsed)
        episode = step.episode
        if episode is None:
            if before:
                store.drop_pending(self.connection, before)
            return
        hearers = self._hearers(episode.rule) if step.change and not step.silenced else []
        episode_id = store.save_episode(
            self.connection, replace(episode, queued=True) if hearers else episode
        )
        if step.change is None:
            return
        notice = Notice(
            id=str(uuid4()),
            rule=episode.rule,
            kind=kind,
            change=step.change,
            severity=episode.severity
            if step.silenced
            else episode.told_severity or episode.severity,
            outlet=outlet,
            at=self.now,
            started=episode.started or self.now,
            evidence=seen if isinstance(seen, Evidence) else None,
            feed=seen if isinstance(seen, FeedTrouble) else None,
        )
        store.add_notice(self.connection, episode_id, notice, step.silenced)
        for webhook in hearers:
            subject = f"{notice.rule} {notice.change}"
            outbox.enqueue(self.connection, webhook.name, subject, notice, self.now)
        yield notice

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

    def _withdraw_the_unconfigured(self) -> None:
        """Close, without calling it resolved, an episode of something no longer watched."""
        schedule = self.config.polling.schedule
        for identity, episode in list(self.open.items()):
            if not self._is_watched(*identity):
                del self.open[identity]
                if schedule.follows_on(episode.checked, self.now):
                    continue  # Another daemon may still have it in its config.
                if episode.started:
                    store.save_episode(self.connection, replace(episode, ended=self.now))
                else:
                    store.drop_pending(self.connection, episode)

    def _is_watched(self, name: str, subject: str) -> bool:
        feeds = self.config.feeds
        if name in (FEED_FAILING, FEED_SILENT):
            return any(str(state.id) == subject for state in self.health)
        rule = next((rule for rule in self.config.alerts if rule.name == name), None)
        if rule is None:
            return False
        if rule.per_outlet:
            in_scope = self.config.scope_of(rule).has_outlet(subject)
            return in_scope and (not feeds or any(feed.outlet == subject for feed in feeds))
        return bool(subject) == (rule.kind == "spread")
