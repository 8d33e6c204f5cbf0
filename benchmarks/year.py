"""A simulated year of the daemon under random faults. It fails loudly.

python -m benchmarks.year [--days 365] [--seed 0] [--database sqlite|postgres] [--memory]

A simulated restart happens within this process, where it fragments memory as a real one cannot.
So --memory leaves out the faults that restart the daemon, and checks that one daemon stays flat.
"""

import argparse
import gc
import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil

from monitor.cli.logs import configure_logging
from monitor.cli.process import prepare_to_run
from tests.support.postgres import running_server
from tests.support.simulation.play import FAULTS, WITHOUT_RESTARTS, open_play

FAULT_CHANCE = 0.15
READINGS = 12
# Libraries and caches are still being loaded until every kind of fault has come once.
SETTLED_AFTER = 3
MOST_GROWTH = 1.1


def simulate(kind, days, seed, memory):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder}/monitor.db"
        if kind == "postgres":
            url = stack.enter_context(running_server()).url
        faults = WITHOUT_RESTARTS if memory else FAULTS
        play, sizes = stack.enter_context(open_play(seed, url, folder, faults)), []
        for part in range(READINGS):
            play.run(len(range(part, days, READINGS)), FAULT_CHANCE)
            gc.collect()
            sizes.append(round(psutil.Process().memory_info().rss / 1e6))
        complaints = play.finish()
    print(f"{kind}, {days} days, seed {seed}")
    for name, count in sorted(play.counts.items()):
        print(f"  {name}: {count:,}")
    assert not complaints, "\n".join(complaints)
    if memory:
        print("  MB resident after each twelfth:", *sizes, flush=True)
        assert sizes[-1] < MOST_GROWTH * sizes[SETTLED_AFTER - 1], "memory grew"


if __name__ == "__main__":
    # Memory is measured with the allocator set as the daemon sets it.
    prepare_to_run()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--database", choices=["sqlite", "postgres"])
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    # The faults are meant, so the errors that they log say nothing.
    configure_logging(logging.CRITICAL)
    for kind in [options.database] if options.database else ["sqlite", "postgres"]:
        simulate(kind, options.days, options.seed, options.memory)
