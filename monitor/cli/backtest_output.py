"""What `backtest` prints."""

from collections.abc import Sequence
from datetime import datetime

from monitor.alerts.backtest import Backtest, Fired
from monitor.cli.terminal import print_table, say
from monitor.config import Config, Rule
from monitor.core.clock import format_duration
from monitor.core.errors import InputError
from monitor.store.database import Database
from monitor.wording import notices as wording


def print_backtests(
    database: Database,
    config: Config,
    rules: Sequence[Rule],
    start: datetime | None,
    end: datetime | None,
    per_week: float | None,
) -> None:
    if not rules:
        raise InputError("the config has no rules to replay")
    for rule in rules:
        with database.read() as connection:
            backtest = Backtest.of_stored(connection, rule, config, start, end)
            result = backtest.run(rule)
            if not result.values:
                say(
                    f"{rule.name}: no window had enough headlines with a known hour.",
                    "bold",
                )
                say()
            elif per_week is None:
                _print_episodes(config, rule, result.fired, backtest.weeks)
            else:
                better = backtest.suggest(rule, result.values, per_week)
                fired = backtest.run(better).fired
                say(f"{rule.name}: as configured, {_rate(result.fired, backtest.weeks)}.", "bold")
                say(f"With these thresholds, {_rate(fired, backtest.weeks)}:")
                say(f"  warning = {better.warn_at:g}")
                if better.critical:
                    say(f"  critical = {better.critical:g}")
                say(f"  clear = {better.clear_below:g}")
                say()


def _print_episodes(config: Config, rule: Rule, fired: Sequence[Fired], weeks: float) -> None:
    print_table(
        f"{rule.name}: {_rate(fired, weeks)}. Episodes",
        ("Began", "Lasted", "Severity", "Peak", "Messages", "About"),
        [
            (
                wording.local_time(each.episode.started or each.episode.since, config.timezone),
                format_duration(each.length) + ("" if each.episode.ended else ", unresolved"),
                each.episode.severity,
                (wording.percent if rule.scale.unit == "share" else wording.number)(each.peak),
                each.messages,
                each.title,
            )
            for each in fired
        ],
    )


def _rate(fired: Sequence[Fired], weeks: float) -> str:
    return (
        f"{len(fired)} in {weeks * 7:.0f} days with headlines, or {len(fired) / weeks:.2f} a week"
    )
