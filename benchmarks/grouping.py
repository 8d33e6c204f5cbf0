"""Score the shipped grouping on labelled streams, and time it at two rates of news.

    python benchmarks/grouping.py FOLDER

models/events.md describes the folder. A part that the shipped model has learnt scores a little too
well here; `news-monitor rebuild-events` gives the cross-validated figures.

For the timing, the streams' headlines that have a summary are repeated as new stories at an even
rate. Both rates time the same headlines, once the reach is full, in the store's batches.
"""

import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from monitor.cli.results import print_results
from monitor.events.grouping import REACH, Arrival, EventModel, Grouper
from monitor.ingest.grouping import BATCH
from monitor.learn.events.streams import by_part, read_streams, score_table
from monitor.learn.results import ResultTable

RATES = (3_000, 30_000)
TIMED = 10_000
START = datetime(2026, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def microseconds_a_headline(model: EventModel, samples: list[Arrival], a_day: int) -> float:
    in_reach = a_day * REACH // DAY
    arrivals = [
        replace(samples[at % len(samples)], id=at, story=at, published=START + at * DAY / a_day)
        for at in range(-in_reach, TIMED)
    ]
    grouper = Grouper(model)
    events = grouper.place(arrivals[:in_reach]).events
    seconds = 0.0
    for at in range(in_reach, len(arrivals), BATCH):
        stored = {arrivals[row].id: events[row] for row in range(at - in_reach, at)}
        start = time.process_time()
        grouper.keep(stored)
        events += grouper.place(arrivals[at : at + BATCH]).events
        seconds += time.process_time() - start
    return seconds / TIMED * 1e6


def main(folder: Path) -> None:
    model, rows = EventModel(), read_streams(folder)
    parts = [(model, part) for part in by_part(rows).values() if part[0].scored]
    print_results([score_table("B-cubed of each part, by the shipped model", parts)])
    samples = [row.arrival for row in rows if row.arrival.summary] or [row.arrival for row in rows]
    costs = [microseconds_a_headline(model, samples, rate) for rate in RATES]
    header = "headlines a day", "microseconds of CPU a headline", "against the first"
    lines = [[rate, round(cost), cost / costs[0]] for rate, cost in zip(RATES, costs, strict=True)]
    print()
    print_results([ResultTable("Cost", header, lines)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
