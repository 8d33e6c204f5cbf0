"""Time `news-monitor classify` on 50,000 headlines against XLM-R base, on the same cores.

    python benchmarks/classify.py HEADLINES.tsv

The command is timed whole, start-up included, three times. The transformer is timed on a sample,
already loaded and warm, in batches of like length, at whichever precision is faster here.
"""

import random
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

from monitor.cli.line_input import text_batches

HEADLINES = 50_000
RUNS = 3
TRANSFORMER = "FacebookAI/xlm-roberta-base"
SAMPLE = 1024
BATCH = 64


def command_seconds(titles: list[str]) -> float:
    command = [sys.executable, "-m", "monitor", "classify", "--format", "jsonl"]
    lines = "\n".join(titles).encode()
    start = time.perf_counter()
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    assert output.count(b"\n") == len(titles)
    return seconds


def transformer_rate(titles: list[str], precision: torch.dtype) -> float:
    tokenizer = AutoTokenizer.from_pretrained(TRANSFORMER)
    network = AutoModelForSequenceClassification.from_pretrained(
        TRANSFORMER, num_labels=7, dtype=precision
    ).eval()
    with torch.inference_mode():
        network(**tokenizer(titles[:BATCH], padding=True, return_tensors="pt"))
        start = time.perf_counter()
        subwords = sorted(tokenizer(titles)["input_ids"], key=len)
        for at in range(0, len(subwords), BATCH):
            network(**tokenizer.pad({"input_ids": subwords[at : at + BATCH]}, return_tensors="pt"))
    return len(titles) / (time.perf_counter() - start)


def main(path: Path) -> None:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    titles = list(islice(cycle(t for batch in text_batches(path) for t in batch), HEADLINES))
    seconds = statistics.median(command_seconds(titles) for _ in range(RUNS))
    print(
        f"classify: {HEADLINES:,} headlines in {seconds:.2f} s, {HEADLINES / seconds:,.0f} a second"
    )
    print(f"classify: one headline in {command_seconds(titles[:1]):.2f} s")

    sample = random.Random(0).sample(titles, SAMPLE)
    precision = max(
        (torch.float32, torch.bfloat16),
        key=lambda each: transformer_rate(sample[: 2 * BATCH], each),
    )
    rate = transformer_rate(sample, precision)
    threads = torch.get_num_threads()
    print(f"XLM-R base: {rate:.0f} a second ({SAMPLE:,} headlines, {precision}, {threads} threads)")
    print(f"ratio: {HEADLINES / seconds / rate:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
