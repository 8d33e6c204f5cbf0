import random

import pytest
from typer.testing import CliRunner

from monitor.cli import app
from monitor.core.errors import InputError
from monitor.events.gravity import GravityModel
from monitor.learn import gravity_data
from monitor.learn.gravity_data import read_graded

PLACES = "الميناء السوق الجسر الفندق المصنع الملعب النفق المنجم المخزن البرج"
WORDS = {"0": "مهرجان", "1": "عطل", "2": "تسمم", "3": "بركان"}


def test_a_rebuilt_model_has_learnt_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(gravity_data, "TITLES_A_PATTERN", 1)
    chance = random.Random(0)

    def table(name, column, words):
        lines = [
            f"{word} قرب {' و'.join(chance.sample(PLACES.split(), 3))}\t{label}"
            for label, word in words.items()
            for _ in range(150)
        ]
        (tmp_path / name).write_text("\n".join([f"title\t{column}", *lines]), encoding="utf-8")
        return str(tmp_path / name)

    graded = table("graded.tsv", "gravity", WORDS)
    ordinary = table("ordinary.tsv", "emotion", {"neutral": "اجتماع", "fear": "بركان"})
    out = tmp_path / "gravity.npz"
    arguments = ["rebuild-gravity", graded, "--ordinary", ordinary, "--out", str(out)]
    assert "ordinary news" in CliRunner().invoke(app, arguments, catch_exceptions=False).output

    titles = [f"{word} قرب الميناء والسوق" for word in [*WORDS.values(), "اجتماع"]]
    assert GravityModel(out).gravity(titles) == pytest.approx([0, 1, 2, 3, 0], abs=0.45)


def test_a_grade_out_of_range_is_refused_with_its_line(tmp_path):
    path = tmp_path / "graded.tsv"
    path.write_text("title\tgravity\nحريق في مخزن\t4\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2: gravity must be 0, 1, 2 or 3"):
        read_graded(path)
