"""What the gravity model learns from: graded headlines, ordinary news, and rewritten grave news."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from monitor.core.emotions import NEGATIVE
from monitor.core.errors import InputError
from monitor.files.tables import read_table
from monitor.learn.labelled import Example, read_labelled
from monitor.text.clean import clean_title
from monitor.text.normalise import words

GRADES = ("0", "1", "2", "3")
REWRITES_A_FRAME = 30

# A title that starts with one of these is a noun phrase, so it reads well inside a frame.
_HAPPENINGS = frozenset(
    words("مقتل مصرع اغتيال وفاة انفجار تفجير هجوم قصف غارة غارات زلزال حريق تحطم غرق سقوط انقلاب")
)
# Few graded headlines deny, recall or rehearse something grave, and they share all its words.
_FRAMES = {
    "0": """
        الذكرى العاشرة لـ {}
        إحياء ذكرى {}
        في ذكراه السنوية.. {}
        في مثل هذا اليوم.. {}
        20 عاما على {}
        عام على {}
        بعد سنوات من {}
        {} قبل 30 عاما
        {} عام 1985
        تمرين يحاكي {}
        مناورة تحاكي {}
        تدريبات على سيناريو {}
        تجربة وهمية لـ {}
        محاكاة {} في تدريب للدفاع المدني
        فيلم يروي قصة {}
        مسلسل عن {}
        ما حقيقة فيديو {}؟
        ماذا لو وقع {}؟
        {} منذ بداية العام
        {} خلال العام الماضي
    """,
    "1": """
        الداخلية تنفي {}
        الجيش ينفي {}
        مصدر رسمي ينفي أنباء عن {}
        نفي رسمي لـ {}
        لا صحة لـ {}
        الحكومة تكذب شائعة {}
        الخارجية تدين {}
        الرئيس يعزي في {}
        تحذيرات من {}
        بدء محاكمة المتهمين في {}
    """,
}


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


def rewritten(rows: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Grave headlines turned into denials, anniversaries, drills and reactions."""
    grave = [row.text for row in rows if row.label in ("2", "3") and _is_phrase(row)]
    for grade, frames in _FRAMES.items():
        for frame in frames.strip().splitlines():
            for title in chance.sample(grave, min(REWRITES_A_FRAME, len(grave))):
                yield Example(frame.strip().format(title), grade)


def _is_phrase(row: Example) -> bool:
    return not _HAPPENINGS.isdisjoint(words(row.text)[:1])
