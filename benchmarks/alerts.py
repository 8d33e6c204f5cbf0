"""False alerts and detection, from the real rule code over simulated months.

python -m benchmarks.alerts [--labelled FILE]    (FILE adds the shipped model's errors on it)
"""

import argparse
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean, median

from monitor.alerts.backtest import Backtest, RecordedHistory
from monitor.config import Rule
from monitor.config.rules import DEFAULT_RULE
from monitor.core.emotions import NEGATIVE
from monitor.core.share import Example
from monitor.emotion.classifier import Classifier

START = datetime(2026, 1, 1, tzinfo=UTC)
DAY, HOUR, POLL = timedelta(days=1), timedelta(hours=1), timedelta(minutes=5)
HEADLINES_AN_HOUR, STEADY, JUMP = 30, 0.22, 0.60
WARM_UP, MONTH, DEADLINE = 7 * DAY, 30 * DAY, 2 * HOUR
OUTLETS = ("a", "b", "c")
RULES = {"share": DEFAULT_RULE, "shift": Rule(name="shift", kind="shift")}


def headlines(chance, length, share_at, errors):
    recall, false_positives = errors
    rows, now = [], START
    while (now := now + HOUR * chance.expovariate(HEADLINES_AN_HOUR)) < START + length:
        negative = chance.random() < (
            recall if chance.random() < share_at(now) else false_positives
        )
        emotion = "fear" if negative else "neutral"
        rows.append(Example(len(rows), now, chance.choice(OUTLETS), len(rows), emotion))
    return RecordedHistory(rows)


def starts(rule, history, start, end):
    fired = Backtest(history, NEGATIVE, start, end, POLL, weeks=1).run(rule).fired
    return [each.episode.started for each in fired]


def measure(rule, months, jumps, errors):
    chance = random.Random(0)
    begin = START + WARM_UP
    false_alerts = [
        len(
            starts(
                rule,
                headlines(chance, WARM_UP + MONTH, lambda _: STEADY, errors),
                begin,
                begin + MONTH,
            )
        )
        for _ in range(months)
    ]
    delays = []
    for _ in range(jumps):
        jump = begin + POLL * chance.random()

        def share_at(now, jump=jump):
            return JUMP if now >= jump else STEADY

        history = headlines(chance, WARM_UP + DEADLINE + POLL, share_at, errors)
        delays += [at - jump for at in starts(rule, history, jump, jump + DEADLINE)[:1]]
    caught = [delay.total_seconds() / 60 for delay in delays if delay <= DEADLINE]
    return (
        f"{mean(false_alerts):.2f} false alerts a month over {months} months;"
        f" {len(caught) / jumps:.1%} of {jumps} jumps caught within two hours,"
        f" half of those in {median(caught):.0f} minutes"
    )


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
    parser.add_argument("--rule", choices=RULES, default="share")
    parser.add_argument("--months", type=int, default=100)
    parser.add_argument("--jumps", type=int, default=1000)
    options = parser.parse_args()
    errors = errors_of_the_model(options.labelled) if options.labelled else (1, 0)
    print(f"Negative recall {errors[0]:.3f}, false-positive rate {errors[1]:.3f}")
    print(measure(RULES[options.rule], options.months, options.jumps, errors))
