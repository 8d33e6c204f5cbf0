"""The figures in the model card that `news-monitor evaluate` does not give.

python benchmarks/model_card.py LABELLED.tsv BRIGHTER_FOLDER [MODEL.onnx]
"""

import csv
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import softmax

from monitor.cli.line_output import headline_records
from monitor.cli.results import print_results
from monitor.core.emotions import EMOTIONS
from monitor.emotion.classifier import SHIPPED_MODEL, Classifier
from monitor.learn.evaluation import MEASURES
from monitor.learn.labelled import Example, emotion_named, read_labelled
from monitor.learn.metrics import Confusion
from monitor.learn.model_file import load_model
from monitor.learn.results import ResultTable
from monitor.text.clean import clean_title


def names(listed: str) -> list[str]:
    return listed.split("، ")


COUNTRIES = names(
    "السعودية، مصر، العراق، سوريا، اليمن، لبنان، إيران، إسرائيل، تركيا، روسيا، أوكرانيا، الصين، "
    "فرنسا، بريطانيا، أمريكا، أميركا، قطر، الكويت، السودان، ليبيا، الإمارات، الأردن، ألمانيا، "
    "الهند، فلسطين"
)
PARTIES = names("حماس، حزب الله، الحوثي، طالبان، داعش، الدعم السريع، الإخوان")
# The network reads all of the names below as ordinary words. Training swapped those of these two.
UNLISTED = names("مالي، بنين، ساموا، فتح، التيار الصدري، حزب العمال، الكتائب")
PEOPLE = names("ترامب، ترمب، نتنياهو، بوتين، أردوغان، ماكرون، السيسي، زيلينسكي، خامنئي، أوباما")
# These two hold no name that is in models/names.toml.
NEW_PLACES = names("غوادلوب، تاهيتي، مارتينيك، تيار التغيير، حركة الكرامة، حزب الوحدة")
NEW_PEOPLE = names("أندرسون، كوفاتش، تاناكا، الحربي، غارسيا، بوعلام، مارتن، الزهراني، إيفانوف")
rng = random.Random(0)


def swap(among: list[str], replacements: list[str]) -> Callable[[str], str]:
    name = re.compile(rf"(?<!\w)([وب]?)({'|'.join(among)})(?!\w)")

    def other(found: re.Match[str]) -> str:
        return found[1] + rng.choice([each for each in replacements if each != found[2]])

    return lambda text: name.sub(other, text, count=1)


def quote_a_word(text: str) -> str:
    words = re.sub('["«»“”]', "", text).split()
    at = rng.randrange(len(words))
    return " ".join([*words[:at], f"«{words[at]}»", *words[at + 1 :]])


CHANGES: dict[str, Callable[[str], str]] = {
    "another country": swap(COUNTRIES, COUNTRIES),
    "another party": swap(PARTIES, PARTIES),
    "an unlisted country or party": swap(COUNTRIES + PARTIES, UNLISTED),
    "an unlisted one that training never swapped": swap(COUNTRIES + PARTIES, NEW_PLACES),
    "an unlisted person": swap(PEOPLE, PEOPLE),
    "an unlisted person that training never swapped": swap(PEOPLE, NEW_PEOPLE),
    "diacritics": lambda text: re.sub("[ب-ي]", lambda m: m[0] + rng.choice("َُِْ"), text),
    "hamza": lambda text: re.sub("[أإآ]", "ا", text),
    "tatweel": lambda text: re.sub("([بتسعفقلمنهي])(?=[ا-ي])", r"\1ـ", text),
    "quotes": quote_a_word,
    "digits": lambda text: text.translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")),
}


def labels(classifier: Classifier, texts: list[str]) -> list[str]:
    return [record["emotion"] for record in headline_records(classifier, texts, explain=False)]


def steadiness(classifier: Classifier, texts: list[str]) -> ResultTable:
    rows = []
    for name, change in CHANGES.items():
        pairs = {text: changed for text in texts if (changed := change(text)) != text}
        before, after = labels(classifier, list(pairs)), labels(classifier, list(pairs.values()))
        rows.append([name, len(pairs), float(np.mean(np.array(before) == np.array(after)))])
    return ResultTable("The label after a change", ["change", "headlines", "same label"], rows)


def levels(path: Path, rows: list[Example]) -> ResultTable:
    model, table = load_model(path), []
    all_logits = model.logits([clean_title(row.text) for row in rows])
    for name, logits in zip(["two levels", "ReLU", "shifted ReLU"], all_logits, strict=True):
        given = model.decide(softmax(logits, axis=1))
        confusion = Confusion.of([row.label for row in rows], given, EMOTIONS)
        table.append([name, *(measure(confusion) for measure in MEASURES.values())])
    return ResultTable("Each network, under the same decision rule", ["network", *MEASURES], table)


def brighter(classifier: Classifier, folder: Path) -> ResultTable:
    """Its probable headlines to which people gave one emotion, or none (neutral)."""

    def read(name: str) -> list[dict[str, str]]:
        with (folder / f"ary_{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    headlines = {row["id"] for row in read("probable_headline_ids")}
    texts, truth = [], []
    for row in read("train") + read("dev") + read("test"):
        felt = [emotion_named(name) for name, cell in row.items() if cell == "1"]
        if row["id"] in headlines and len(felt) <= 1:
            texts.append(clean_title(row["text"]))
            truth.append(felt[0] if felt else "neutral")
    confusion = Confusion.of(truth, classifier.labels(texts), EMOTIONS)
    scores = [measure(confusion) for measure in MEASURES.values()]
    return ResultTable(
        "BRIGHTER's Moroccan headlines",
        ["rows", *MEASURES, "agrees on negative or not"],
        [[len(texts), *scores, confusion.negative_or_not.accuracy]],
    )


def main(labelled: Path, brighter_folder: Path, path: Path = SHIPPED_MODEL) -> None:
    classifier, rows = Classifier(path), read_labelled(labelled, clean=str)
    tables = [
        steadiness(classifier, [row.text for row in rows]),
        levels(path, rows),
        brighter(classifier, brighter_folder),
    ]
    print_results(tables)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
