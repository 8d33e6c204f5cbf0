"""What `backtest` prints."""

import json
from collections.abc import Sequence

import typer

from monitor.alerts import suggestion
from monitor.alerts.backtest import Backtest, Fired
from monitor.cli.terminal import print_table, say
from monitor.config import Rule
from monitor.core.clock import format_duration
from monitor.wording import notices as wording

NO_DATA = "no window had enough headlines with a known hour to judge."


def print_episodes(backtest: Backtest, rules: Sequence[Rule]) -> None:
    tracks = backtest.run(rules)
    for rule in rules:
        fired = list(tracks[rule.name].fired.values())
        if not tracks[rule.name].values:
            say(f"{rule.name}: {NO_DATA}", "bold")
            say()
            continue
        print_table(
            f"{rule.name}: {_rate(backtest, len(fired))}. Episodes",
            ("Began", "Lasted", "Severity", "Peak", "Messages", "About"),
            [_row(backtest, rule, each) for each in fired],
        )
    sent = [each.sent for track in tracks.values() for each in track.fired.values() if each.sent]
    say(f"Alerts sent: {_rate(backtest, len(sent))}. Messages: {sum(map(len, sent))}.", "bold")


def print_messages(backtest: Backtest, rules: Sequence[Rule]) -> None:
    tracks = backtest.run(rules).values()
    notices = [notice for track in tracks for each in track.fired.values() for notice in each.sent]
    for notice in sorted(notices, key=lambda each: each.at):
        line = notice.model_dump(mode="json", include={"at", "rule", "kind", "change", "outlet"})
        line["title"], line["url"] = (
            (notice.lead.title, notice.lead.url) if notice.lead else (None, None)
        )
        typer.echo(json.dumps(line, ensure_ascii=False))


def print_suggestion(backtest: Backtest, rule: Rule, per_week: float) -> None:
    def rate(rule: Rule) -> str:
        return _rate(backtest, len(suggestion.alerts_of(backtest, rule)))

    say(f"{rule.name}: as configured, {rate(rule)}.", "bold")
    if "warning" in rule.scale.refused:
        if per_week:
            say(f"With this setting, {rate(rule.model_copy(update={'per_week': per_week}))}:")
            say(f"  per_week = {per_week:g}")
        else:
            say("It has no threshold. For no alerts, remove the rule.")
        return
    if rule.sets_own_thresholds:
        say("It sets its own thresholds, so it needs no change. Fixed ones would replace them.")
    fixed = suggestion.with_thresholds(rule, rule.warn_at)
    usable = _with_usable_window(backtest, fixed)
    if not (better := usable and suggestion.fitted(backtest, usable, per_week)):
        say(f"Nothing can be suggested: {NO_DATA}")
        return
    say(f"With these settings, {rate(better)}:")
    if better.window != rule.window:
        say(f'  window = "{format_duration(better.window)}"')
    say(f"  warning = {better.warn_at:g}")
    if better.critical:
        say(f"  critical = {better.critical:g}")
    say(f"  clear = {better.clear_below:g}")


def _with_usable_window(backtest: Backtest, rule: Rule) -> Rule | None:
    def coverage(rule: Rule) -> str:
        part = wording.percent(suggestion.time_with_data(backtest, rule))
        return f"A window of {format_duration(rule.window)} has data {part} of the time"

    if suggestion.time_with_data(backtest, rule) >= suggestion.SELDOM:
        return rule
    say(f"{coverage(rule)}, because it needs {rule.min_headlines} stories.")
    longer = suggestion.with_longer_window(backtest, rule)
    say(f"{coverage(longer)}." if longer else "Lower min_headlines, or widen the rule's scope.")
    return longer


def _row(backtest: Backtest, rule: Rule, fired: Fired) -> Sequence[object]:
    episode, first = fired.episode, (fired.sent or [fired.announcements[0].notice])[0]
    about = [first.outlet, first.told_by and f"already told by {first.told_by}"]
    about.append(first.lead.title if first.lead else None)
    lasted = format_duration(fired.length) + ("" if episode.ended else ", still open")
    peak = (wording.percent if rule.scale.unit == "share" else wording.number)(fired.peak)
    if rule.scale.unit == "strength":
        # Such an alert never resolves, and strength means nothing to a reader.
        lasted = peak = "-"
    return (
        wording.local_time(episode.started or episode.since, backtest.config.timezone),
        lasted,
        episode.severity,
        peak,
        len(fired.sent),
        ": ".join(filter(None, about)),
    )


def _rate(backtest: Backtest, count: int) -> str:
    weekly = backtest.a_week(count)
    return f"{count} in {backtest.days:.0f} days with headlines, or {weekly:.2f} a week"
