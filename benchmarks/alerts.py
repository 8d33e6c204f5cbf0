"""False alerts and detection, from the real rule code over simulated months.

python -m benchmarks.alerts [--labelled FILE]

FILE adds the errors that the shipped model makes on it.
"""

import argparse
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean, median

from monitor.alerts.backtest import Backtest
from monitor.alerts.history import History, Timeline
from monitor.config import Config, Rule
from monitor.core.clock import DAY, parse_duration
from monitor.core.emotions import NEGATIVE
from monitor.core.share import Counted
from monitor.emotion.classifier import Classifier

START = datetime(2026, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
HEADLINES_AN_HOUR, STEADY, JUMP = 30, 0.22, 0.60
MONTH, DEADLINE = 30 * DAY, 2 * HOUR
OUTLETS = ("a", "b", "c")
RULES = {
    "auto": Rule(name="auto", warning="auto"),
    "share": Rule(name="share", warning=0.47),
    "shift": Rule(name="shift", kind="shift"),
}


def headlines(chance, end, jump, errors):
    """Independent headlines from START to `end`, whose negative share rises at `jump`."""
    recall, false_positives = errors
    rows, now = [], START
    while (now := now + HOUR * chance.expovariate(HEADLINES_AN_HOUR)) < end:
        truly = chance.random() < (JUMP if now >= jump else STEADY)
        emotion = "fear" if chance.random() < (recall if truly else false_positives) else "neutral"
        rows.append(Counted(len(rows), now, chance.choice(OUTLETS), len(rows), emotion))
    return rows


def starts(rule, rows, start, end):
    timeline = Timeline(lambda a, b: [row for row in rows if a <= row.published < b], end)
    timeline.between(START - 3 * rule.baseline, START)
    history = History(timeline, timeline, timeline, timeline, lambda ids: {}, start)
    backtest = Backtest(lambda *_: history, Config(), start, end, days=(end - start) / DAY)
    track = backtest.run([rule], with_messages=False)[rule.name]
    return [fired.episode.started for fired in track.fired.values()]


def false_alerts(rule, months, errors):
    """The mean number in a new install's first month."""
    chance, end = random.Random(0), START + MONTH
    return mean(
        len(starts(rule, headlines(chance, end, end, errors), START, end)) for _ in range(months)
    )


def delays(rule, jumps, history, errors):
    """The minutes to the alert, for each jump that is caught before the deadline."""
    chance, caught = random.Random(1), []
    for _ in range(jumps):
        jump = START + history + HOUR * chance.random()
        rows = headlines(chance, jump + DEADLINE, jump, errors)
        waits = [at - jump for at in starts(rule, rows, jump, jump + DEADLINE)[:1]]
        caught += [wait.total_seconds() / 60 for wait in waits if wait <= DEADLINE]
    return caught


def errors_of_the_model(path):
    """How often a negative headline, and how often any other, is labelled negative."""
    from monitor.learn.labelled import read_labelled

    rows = read_labelled(path)
    predictions = Classifier().classify_many([row.text for row in rows])
    pairs = [
        (row.label in NEGATIVE, each.emotion in NEGATIVE)
        for row, each in zip(rows, predictions, strict=True)
    ]
    return tuple(mean(said for true, said in pairs if true is group) for group in (True, False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path)
    parser.add_argument("--rule", choices=RULES, default="auto")
    parser.add_argument("--months", type=int, default=10)
    parser.add_argument("--jumps", type=int, default=300)
    parser.add_argument("--history", nargs="+", default=["6h", "1d", "7d"], help="before a jump")
    options = parser.parse_args()
    rule = RULES[options.rule]
    errors = errors_of_the_model(options.labelled) if options.labelled else (1, 0)
    print(f"Negative recall {errors[0]:.3f}, false-positive rate {errors[1]:.3f}")
    print(f"{false_alerts(rule, options.months, errors):.2f} false alerts a month")
    for history in options.history:
        caught = delays(rule, options.jumps, parse_duration(history), errors)
        print(
            f"After {history} of history: {len(caught) / options.jumps:.1%} of jumps caught"
            f" within two hours, half of those in {median(caught or [0]):.0f} minutes"
        )
