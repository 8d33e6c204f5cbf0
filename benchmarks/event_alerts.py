"""Score the default rules and the daily report on labelled streams.

    python benchmarks/event_alerts.py FOLDER [--without STREAM] [--outlets N] [--show]

Each stream of the folder is imported into a database of its own and replayed with `backtest`.
docs/events.md describes the streams and defines the figures.
"""

import argparse
import json
import resource
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import astuple, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from monitor.cli.results import print_results
from monitor.config import load_config
from monitor.core.clock import DAY, local_day, utc_now
from monitor.core.period import Days
from monitor.files.spreadsheet import write_csv
from monitor.files.tables import read_table
from monitor.learn.results import ResultTable
from monitor.reports.build import build_report
from monitor.store.database import open_database

IMPORTED = ("outlet", "published", "title", "url", "summary")
LABELS = ("part", "event", "grade", "breaks")
IN_TIME = timedelta(hours=6)
HOUR = timedelta(hours=1)
FIRST_EVENTS = 5
HEADER = (
    *("part", "days", "alerts a week", "messages an alert", "useful"),
    *("grave events caught", "median delay, hours", "in the first five"),
)


@dataclass
class Score:
    days: float = 0
    alerts: int = 0
    messages: int = 0
    useful: int = 0
    grave: int = 0
    reported: int = 0
    delays: list[float] = field(default_factory=list)

    def __add__(self, other):
        return Score(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def cells(self):
        return [
            f"{self.days:.0f}",
            f"{7 * self.alerts / self.days:.1f}",
            f"{self.messages / max(self.alerts, 1):.2f}",
            f"{self.useful} of {self.alerts}",
            f"{len(self.delays)} of {self.grave}",
            f"{median(self.delays):.1f}" if self.delays else "",
            f"{self.reported} of {self.grave}",
        ]


def read_stream(path, most_outlets):
    """The rows, each with a link of its own, by which a message's headline is found again."""
    columns = dict.fromkeys(IMPORTED + LABELS, ())
    rows = [row.values for row in read_table(path, columns, ("title", "published"))]
    kept = dict(Counter(row["outlet"] for row in rows).most_common(most_outlets))
    for number, row in enumerate(rows):
        row["url"] = row["url"] or f"https://example.org/{number}"
        row["at"] = datetime.fromisoformat(row["published"])
        row["label"] = row["event"] and (row["part"], row["event"])
    return rows, [row for row in rows if row["outlet"] in kept]


def run(config, *arguments):
    """A command's output, and the CPU seconds that it took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "monitor", *arguments, "--config", config]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def replay(rows, folder):
    """The config, the messages that the default rules would send, and the backtest's cost."""
    config, archive = folder / "config.toml", folder / "stream.csv"
    config.write_text("")
    with archive.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, IMPORTED, ([row[name] for name in IMPORTED] for row in rows))
    run(config, "import", archive)
    output, seconds = run(config, "backtest", "--format", "jsonl")
    return load_config(config), list(map(json.loads, output.splitlines())), seconds


def score_part(rows, messages, first_events, show):
    """`first_events` gives the links of the headlines that head the report of a moment's day."""
    by_url = {row["url"]: row for row in rows}
    times = [row["at"] for row in rows]
    score, alerted = Score(days=(max(times) - min(times)) / DAY), {}
    for message in messages:
        if not (lead := by_url.get(message["url"])):
            continue
        score.messages += 1
        verdict = message["change"]
        if verdict == "firing":
            score.alerts += 1
            matters = lead["grade"] in ("1", "2")
            verdict = "repeat" if lead["label"] in alerted else "useful" if matters else "noise"
        if verdict == "useful":
            score.useful += 1
            alerted[lead["label"]] = datetime.fromisoformat(message["at"])
        if show:
            print(message["at"], message["rule"], verdict, message["title"], sep="\t")
    for row in rows:
        if row["breaks"] == "1":
            score.grave += 1
            named = {by_url[url]["label"] for url in first_events(row["at"]) if url in by_url}
            score.reported += row["label"] in named
            # An alert on a preview is on time, unless it comes as long before as a late one after.
            if row["label"] in alerted and abs(alerted[row["label"]] - row["at"]) <= IN_TIME:
                score.delays.append(max((alerted[row["label"]] - row["at"]) / HOUR, 0))
    return score


def score_stream(path, most_outlets, show):
    """A score for each labelled part, and the cells that describe the whole replay."""
    rows, followed = read_stream(path, most_outlets)
    parts = defaultdict(list)
    for row in rows:
        parts[row["part"]].append(row)
    with TemporaryDirectory() as folder:
        config, messages, seconds = replay(followed, Path(folder))
        with open_database(config.database) as database, database.read() as connection:

            def first_events(moment):
                day = local_day(moment, config.timezone)
                report = build_report(connection, config, Days(day, day), utc_now())
                return [event.url for event in report.events[:FIRST_EVENTS]]

            scores = {
                name: score_part(part, messages, first_events, show)
                for name, part in parts.items()
                if name
            }
    days = len({row["at"].date() for row in followed})
    alerts = sum(message["change"] == "firing" for message in messages)
    return scores, [len(followed), days, f"{7 * alerts / days:.1f}", seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--without", action="append", default=[], help="a stream to leave out")
    parser.add_argument("--outlets", type=int, help="follow only so many, the largest")
    parser.add_argument("--show", action="store_true", help="print each message of the parts")
    options = parser.parse_args()

    labelled, whole = {}, []
    for path in sorted(options.folder.glob("*.tsv*")):
        if (stream := path.name.partition(".")[0]) not in options.without:
            scores, cells = score_stream(path, options.outlets, options.show)
            labelled |= {f"{stream} {part}": score for part, score in scores.items()}
            whole.append([stream, *cells])
    if labelled:
        labelled["all"] = sum(labelled.values(), Score())
    header = "stream", "headlines", "days", "alerts a week", "CPU seconds"
    print_results(
        [
            ResultTable("Labelled parts", HEADER, [[n, *s.cells()] for n, s in labelled.items()]),
            ResultTable("Whole streams, and the cost of their backtest", header, whole),
        ]
    )


if __name__ == "__main__":
    main()
