"""Rows a second for the whole `import` and `export` commands, as the database fills.

    python benchmarks/importing.py [--rows 100000] [--rounds 10] [--database URL]

Each round imports a file of new synthetic headlines. Give --database an empty Postgres database.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from monitor.core.resources import WRITTEN_HEADLINES
from monitor.files.spreadsheet import write_csv

START = datetime(2020, 1, 1, tzinfo=UTC)
BETWEEN_HEADLINES = timedelta(minutes=1)
OUTLETS = 20


def write_archive(path: Path, numbers: range, vocabulary: list[str]) -> None:
    chance = random.Random(numbers.start)
    rows = (
        (
            f"Outlet {number % OUTLETS}",
            (START + number * BETWEEN_HEADLINES).isoformat(),
            " ".join(chance.choices(vocabulary, k=chance.randint(6, 13))),
            f"https://news.example/{number}",
        )
        for number in numbers
    )
    with path.open("w", encoding="utf-8", newline="") as out:
        write_csv(out, ("outlet", "published", "title", "url"), rows)


def measure(what: str, rows: int, *arguments: object) -> None:
    before, started = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "monitor", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds, after = time.perf_counter() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{what:<36}{rows / seconds:>8,.0f} rows/s{rows / cpu:>8,.0f} rows/CPU s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--database", default="sqlite:///monitor.db")
    options = parser.parse_args()
    written = WRITTEN_HEADLINES.read_text(encoding="utf-8").split()
    vocabulary = [word for word in written if not word.isascii()]
    with tempfile.TemporaryDirectory() as folder:
        config, archive = Path(folder, "config.toml"), Path(folder, "archive.csv")
        config.write_text(f'database = "{options.database}"\n', encoding="utf-8")
        rows, total = options.rows, options.rows * options.rounds
        for stored in range(0, total, rows):
            write_archive(archive, range(stored, stored + rows), vocabulary)
            measure(f"import, {stored:,} stored", rows, "import", archive, "--config", config)
        measure("import of the same file again", rows, "import", archive, "--config", config)
        for form in ("jsonl", "csv"):
            measure(f"export as {form}", total, "export", "--format", form, "--config", config)


if __name__ == "__main__":
    main()
