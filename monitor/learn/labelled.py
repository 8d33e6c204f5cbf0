"""Reading labelled files, and holding some of their examples out of training."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.core.emotions import ARABIC_NAMES, EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.core.resources import WRITTEN_HEADLINES
from monitor.files.header import TEXT_HEADERS
from monitor.files.tables import TableRow, read_table
from monitor.text.clean import clean_title
from monitor.text.normalise import normalise
from monitor.text.prefixes import ARTICLE

MIN_ON_A_SIDE = 5
LABEL_HEADERS = (
    *("emotion", "label", "class", "feeling", "majority", "category"),
    *("عاطفة", "شعور", "مشاعر", "انفعال", "تصنيف", "فئة", "وسم"),
)
_COLUMNS = {
    "title": TEXT_HEADERS,
    "emotion": LABEL_HEADERS,
    "second": ("second label", "second emotion", "تصنيف ثاني"),
    "outlet": ("source", "publisher", "newspaper", "مصدر", "صحيفة"),
    "published": ("date", "published at", "تاريخ النشر", "التاريخ"),
}
_SYNONYMS: dict[Emotion, str] = {
    "anger": "angry غاضب",
    "disgust": "disgusted قرف تقزز",
    "fear": "afraid fearful scared خائف",
    "happiness": "happy joy سعادة سعيد فرحة سرور",
    "neutral": "none حياد حيادي محايدة",
    "sadness": "sad حزين",
    "surprise": "surprised مفاجأة اندهاش تعجب استغراب",
}
_origin = itemgetter("outlet", "published")
_EMOTION_BY_SPELLING = {
    normalise(spelling): emotion
    for emotion, synonyms in _SYNONYMS.items()
    for spelling in (emotion, ARABIC_NAMES[emotion], *synonyms.split())
}


@dataclass(frozen=True, slots=True)
class Example:
    """A text and its label: one of the seven emotions, unless read with `any_labels`."""

    text: str
    label: str
    second: str | None = None
    outlet: str = ""
    published: str = ""


def emotion_named(spelling: str) -> Emotion | None:
    """The emotion that a label means, in any letter case, in Arabic, or by a usual synonym."""
    name = normalise(spelling)
    return _EMOTION_BY_SPELLING.get(name) or _EMOTION_BY_SPELLING.get(name.removeprefix(ARTICLE))


def read_labelled(
    path: Path, *, any_labels: bool = False, clean: Callable[[str], str] = clean_title
) -> list[Example]:
    """A file's labelled rows, their texts cleaned. Rows with no text or no label are left out.

    A label that names no emotion is an error, unless `any_labels` keeps it, in lower case.
    """

    def label(row: TableRow, column: str) -> str:
        cell = row.values[column]
        emotion = emotion_named(cell)
        if cell and not emotion and not any_labels:
            raise InputError(
                f"cannot read {path}: line {row.line}: {cell[:40]!r} is not an emotion "
                f"(use {', '.join(ARABIC_NAMES)}, or their Arabic names)"
            )
        return emotion or cell.casefold()

    rows = [
        Example(text, first, label(row, "second") or None, *_origin(row.values))
        for row in read_table(path, _COLUMNS, ("title", "emotion"))
        if (text := clean(row.values["title"])) and (first := label(row, "emotion"))
    ]
    if not rows:
        raise InputError(f"{path} has no row with both a text and a label")
    return rows


def read_written() -> list[Example]:
    """The shipped model-written, model-labelled headlines."""
    return read_labelled(WRITTEN_HEADLINES)


def texts_of(rows: Iterable[Example]) -> list[str]:
    return [row.text for row in rows]


def labels_of(rows: Iterable[Example]) -> list[str]:
    return [row.label for row in rows]


def emotion_numbers(rows: Sequence[Example]) -> NDArray[np.intp]:
    """Each row's label as a position in EMOTIONS."""
    return np.array([EMOTIONS.index(row.label) for row in rows], np.intp)


def hold_out(rows: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Rows to train on and rows to measure on.

    A text alone decides its side, so duplicates stay together and a growing file keeps its split.
    """
    sides: tuple[list[Example], list[Example]] = [], []
    for row in rows:
        sides[zlib.crc32(normalise(row.text).encode()) % 1000 < round(share * 1000)].append(row)
    if min(map(len, sides)) < MIN_ON_A_SIDE:
        raise InputError(
            f"{len(rows)} labelled headlines are too few to train on and to measure the result; "
            f"give at least {round(2 * MIN_ON_A_SIDE / share)} different ones"
        )
    return sides
