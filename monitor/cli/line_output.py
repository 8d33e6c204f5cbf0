"""What `classify` prints: one record, on one line, for each text."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from pydantic_core import to_json

from monitor.core.emotions import EMOTIONS
from monitor.emotion.classifier import EmotionModel
from monitor.emotion.explain import drivers
from monitor.emotion.irony import IronyDetector
from monitor.emotion.posts import without_links
from monitor.files.output import json_on_one_line
from monitor.text.clean import MAX_TITLE_CHARACTERS, clean_title, plain_text
from monitor.text.normalise import is_arabic

DECIMALS = 6
# Preparing text holds the interpreter lock half of the time, so more workers would only wait.
MAX_WORKERS = 3
# By default a thread that returns from the model waits up to 5 ms for the interpreter lock.
SWITCH_SECONDS = 0.0002

Record = dict[str, Any]


def headline_records(classifier: EmotionModel, lines: Sequence[str], explain: bool) -> list[Record]:
    """Label lines as the daemon labels titles: cleaned first, and only if they are Arabic."""
    cleaned = (clean_title(line[:MAX_TITLE_CHARACTERS]) for line in lines)
    return _records(classifier, lines, cleaned, explain)


def post_records(classifier: EmotionModel, lines: Sequence[str], explain: bool) -> list[Record]:
    """Label whole posts. Their links and mentions do not count against their being Arabic."""
    return _records(classifier, lines, map(without_links, lines), explain)


def with_irony(
    detector: IronyDetector,
    records_of: Callable[[Sequence[str]], list[Record]],
    lines: Sequence[str],
) -> list[Record]:
    """The records of `lines`, each saying whether it is ironic if it has a label."""
    return [
        {**record, "irony": ironic if record["emotion"] else None}
        for record, ironic in zip(records_of(lines), detector.detect_many(lines), strict=True)
    ]


def _records(
    classifier: EmotionModel, lines: Sequence[str], cleaned: Iterable[str], explain: bool
) -> list[Record]:
    empty = dict.fromkeys(["emotion", "probabilities", *["explanation"] * explain])
    records: list[Record] = [{"text": line, **empty} for line in lines]
    titles = {at: title for at, title in enumerate(cleaned) if is_arabic(title)}
    probabilities = classifier.probabilities(list(titles.values()))
    rounded = probabilities.astype(float).round(DECIMALS).tolist()
    for at, emotion, row in zip(titles, classifier.decide(probabilities), rounded, strict=True):
        records[at]["emotion"] = emotion
        records[at]["probabilities"] = dict(zip(EMOTIONS, row, strict=True))
        if explain:
            records[at]["explanation"] = [
                {"word": driver.word, "weight": driver.weight}
                for driver in drivers(classifier, titles[at], emotion)
            ]
    return records


def as_json(record: Record) -> str:
    return json_on_one_line(to_json(record).decode())


def as_text(record: Record) -> str:
    """Label, its probability and the text, between tabs. Words that drove it are [marked]."""
    emotion = record["emotion"]
    label = f"{emotion}\t{record['probabilities'][emotion]:.2f}" if emotion else "-\t-"
    if "irony" in record:
        label += {True: "\tironic", False: "\tliteral", None: "\t-"}[record["irony"]]
    marked = {driver["word"] for driver in record.get("explanation") or ()}
    words = plain_text(record["text"][:MAX_TITLE_CHARACTERS]).split()
    text = " ".join(f"[{word}]" if word in marked else word for word in words)
    return f"{label}\t{text}"


def print_records(
    batches: Iterable[Sequence[str]],
    records_of: Callable[[Sequence[str]], list[Record]],
    render: Callable[[Record], str],
) -> None:
    """Work on several batches at once, and print each as soon as those before it are printed."""

    def lines_of(batch: Sequence[str]) -> bytes:
        return "".join([render(record) + "\n" for record in records_of(batch)]).encode()

    def write(lines: Future[bytes]) -> None:
        sys.stdout.buffer.write(lines.result())
        sys.stdout.buffer.flush()

    sys.setswitchinterval(SWITCH_SECONDS)
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    unwritten: deque[Future[None]] = deque()
    with ThreadPoolExecutor(count) as workers, ThreadPoolExecutor(1) as writer:
        for batch in batches:
            unwritten.append(writer.submit(write, workers.submit(lines_of, batch)))
            while unwritten and (unwritten[0].done() or len(unwritten) > 2 * count):
                unwritten.popleft().result()
        for written in unwritten:
            written.result()
