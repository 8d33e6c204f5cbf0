"""Reading files labelled for irony, and the public corpora as their authors publish them."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import emoji

from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.emotion.posts import attach_clitics, without_links
from monitor.files.header import TEXT_HEADERS
from monitor.files.tables import read_table
from monitor.learn.labelled import Example, emotion_named, read_labelled
from monitor.research import irony, splits, tweets
from monitor.research.irony import IRONIC, LITERAL
from monitor.research.splits import Split
from monitor.text.clean import clean_title
from monitor.text.normalise import is_arabic, normalise

SAUDI = "Sa'7r"
GENERAL = "ArSarcasm-v2"

_IRONY_COLUMNS = {
    "text": (*TEXT_HEADERS, "tweets with decoded emojis"),
    "irony": ("ironic", "sarcasm", "sarcastic", "final annotation", "label", "سخرية", "تهكم"),
}
_IRONY_SPELLINGS = {
    IRONIC: "1, 1.0, true, yes, ironic, irony, sarcastic, sarcasm, نعم, تهكم, سخرية, ساخر",
    LITERAL: "0, 0.0, false, no, literal, not ironic, non-ironic, not sarcastic, non-sarcastic, "
    "لا, ليست تهكم, ليس تهكم, غير ساخر",
}
_IRONY_BY_SPELLING = {
    normalise(spelling): label
    for label, spellings in _IRONY_SPELLINGS.items()
    for spelling in spellings.split(",")
}


def read_irony(path: Path) -> list[Example]:
    """Rows labelled IRONIC or LITERAL. Rows with no text or no label are left out."""
    rows = []
    for row in read_table(path, _IRONY_COLUMNS, ("text", "irony")):
        text, cell = row.values["text"], row.values["irony"]
        if not (text and cell):
            continue
        if not (label := _IRONY_BY_SPELLING.get(normalise(cell))) or cell.startswith("-"):
            raise InputError(
                f"cannot read {path}: line {row.line}: {cell[:40]!r} does not say whether the "
                "text is ironic (use 1 and 0, true and false, or yes and no)"
            )
        # Sa'7r spells emoji out, as :heart_eyes:.
        rows.append(Example(emoji.emojize(text, language="alias"), label))
    return rows


def irony_splits(folder: Path, seed: int) -> dict[str, Split]:
    """The three corpora by name. No training row is a copy of a test row of any of them."""
    published = {
        SAUDI: splits.split(
            read_irony(folder / "sa7r_irony/SaudiIrony.csv"), irony.TEST_TENTHS, seed
        ),
        GENERAL: Split(
            read_irony(folder / "arsarcasm_v2/training_data.csv"),
            read_irony(folder / "arsarcasm_v2/testing_data.csv"),
        ),
        "iSarcasmEval": Split(
            read_irony(folder / "isarcasmeval_ar/train.Ar.csv"),
            read_irony(folder / "isarcasmeval_ar/task_A_Ar_test.csv"),
        ),
    }
    tested = [row for split in published.values() for row in split.test]
    return {
        name: Split(splits.without_copies(split.train, tested), split.test)
        for name, split in published.items()
    }


def social_split(folder: Path, unseen: Iterable[Example], seed: int) -> Split:
    """ExaAEC and BRIGHTER, 70/30, with no copy of an `unseen` row left to train on.

    A post with several emotions is a training row for each. It has no one right label, so it
    is never a test row.
    """
    posts = {
        text: _emotions(names) or _nearest(names)
        for text, names in (*_exaaec(folder), *_brighter(folder))
        if is_arabic(without_links(text))
    }
    rows = [Example(text, emotion) for text, found in posts.items() for emotion in found]
    split = splits.split(rows, tweets.TEST_TENTHS, seed)
    return Split(
        splits.without_copies(split.train, unseen),
        [row for row in split.test if len(posts[row.text]) == 1],
    )


def emotional_tone(folder: Path) -> list[Example]:
    """Al-Khatib and El-Beltagy's tweets, less sympathy. They state no licence: measure only."""
    path = folder / "emotional_tone/Emotional-Tone-Dataset.csv"
    rows = read_labelled(path, any_labels=True, clean=str.strip) if path.exists() else []
    return [Example(row.text, emotion) for row in rows for emotion in _emotions([row.label])]


def straight_news(path: Path) -> list[str]:
    rows = read_table(path, {"title": TEXT_HEADERS}, ("title",))
    return [title for row in rows if (title := clean_title(row.values["title"]))]


def _emotions(names: Iterable[str]) -> list[Emotion]:
    """Love counts as happiness. Acceptance, anticipation and sympathy have no counterpart."""
    named = (emotion_named("happiness" if name == "love" else name) for name in names)
    return sorted({emotion for emotion in named if emotion})


def _nearest(names: Collection[str]) -> list[Emotion]:
    """Labels for a post with none of the seven. Without such posts, prayers are called sad."""
    # Acceptance covers congratulations as well as advice.
    return ["happiness", "neutral"] if "acceptance" in names else ["neutral"]


def _exaaec(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for row in read_labelled(folder / "exaaec/ExaAEC.csv", any_labels=True, clean=attach_clitics):
        yield row.text, re.findall(r"\w+", row.label)


def _brighter(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for part in ("train", "dev", "test"):
        for row in read_table(folder / f"brighter/ary_{part}.csv", {"text": ()}, ("text",)):
            marked = [name for name, cell in row.others.items() if cell == "1"]
            yield row.values["text"], marked
