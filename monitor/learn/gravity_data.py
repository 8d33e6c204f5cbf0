"""What the gravity model learns from: graded headlines, ordinary news, and written patterns."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from monitor.core.emotions import NEGATIVE
from monitor.core.errors import InputError
from monitor.core.resources import MODELS
from monitor.events.gravity import read_title
from monitor.events.tolls import read_toll
from monitor.files.tables import read_table
from monitor.learn.labelled import Example, read_labelled
from monitor.text.clean import clean_title
from monitor.text.normalise import words
from monitor.text.prefixes import ARTICLE, BI, LI, WA, attach, particles

GRADES = ("0", "1", "2", "3")
TITLES_A_PATTERN = 16

# A title that starts with one of these is a noun phrase, so it reads well inside a frame.
_HAPPENINGS = frozenset(
    words("مقتل مصرع اغتيال وفاة انفجار تفجير هجوم قصف غارة غارات زلزال حريق تحطم غرق سقوط انقلاب")
)


class Written(BaseModel):
    """The contents of models/gravity-written.toml."""

    fillers: dict[str, str]
    patterns: dict[str, list[str]]
    frames: dict[str, list[str]]
    names: dict[str, str]

    @classmethod
    def shipped(cls) -> "Written":
        with (MODELS / "gravity-written.toml").open("rb") as file:
            return cls.model_validate(tomllib.load(file))

    def examples(self, graded: Sequence[Example], seed: int) -> Iterator[Example]:
        """Titles made from the patterns, and from the grave ones among `graded`."""
        chance = random.Random(seed)
        fillers = {slot: text.split(",") for slot, text in self.fillers.items()}
        fillers["news"] = [
            row.text
            for row in graded
            if row.label in GRADES[2:] and not _HAPPENINGS.isdisjoint(words(row.text)[:1])
        ] or fillers["disaster"]
        for grade, patterns in [*self.patterns.items(), *self.frames.items()]:
            for pattern in patterns * TITLES_A_PATTERN:
                chosen = {slot: chance.choice(each).strip() for slot, each in fillers.items()}
                yield Example(pattern.format_map(chosen), grade)

    def same_words(self) -> dict[str, str]:
        """Each written form of a name, and the word that it is to be read as."""
        prefixes = particles([WA], [BI, LI])
        forms = [(prefix, "") for prefix in prefixes]
        adjectives = [
            (attach(prefix, article), ending)
            for prefix in prefixes
            for article in ("", ARTICLE)
            for ending in ["", *words("ة ا ون ين")]
        ]
        return {
            attach(prefix, name + ending): read_title(attach(prefix, names[0] + ending))[0][0]
            for kind, text in self.names.items()
            for names in [words(text)]
            for prefix, ending in (adjectives if kind == "peoples" else forms)
            for name in names[1:]
        }


def with_other_tolls(graded: Sequence[Example], seed: int) -> Iterator[Example]:
    """Serious headlines with far lower and higher tolls, so that the number decides the grade."""
    chance = random.Random(seed)
    for row in graded:
        dead = read_toll(row.text).dead
        if row.label in GRADES[2:] and dead > 5 and row.text.count(digits := f"{dead:.0f}") == 1:
            yield Example(row.text.replace(digits, str(chance.randint(1, 3))), "1")
            yield Example(row.text.replace(digits, str(chance.randint(50, 300))), "3")


def read_graded(path: Path) -> list[Example]:
    """The rows of a table with the columns `title` and `gravity`."""
    rows = []
    for row in read_table(path, {"title": (), "gravity": ()}, ("title", "gravity")):
        if row.values["gravity"] not in GRADES:
            raise InputError(f"cannot read {path}: line {row.line}: gravity must be 0, 1, 2 or 3")
        if title := clean_title(row.values["title"]):
            rows.append(Example(title, row.values["gravity"]))
    return rows


def read_ordinary(path: Path) -> list[Example]:
    """The headlines with no negative emotion in a table of emotions, as grade 0."""
    rows = read_labelled(path)
    return [Example(row.text, "0") for row in rows if {row.label, row.second}.isdisjoint(NEGATIVE)]
