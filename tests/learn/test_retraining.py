import random
from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from monitor import Classifier
from monitor.cli import app
from monitor.core.emotions import NEGATIVE
from monitor.emotion.classifier import SHIPPED_MODEL
from monitor.emotion.decision import Decision
from monitor.emotion.features import encode
from monitor.emotion.subjects import CorrectedSubjects
from monitor.learn.labelled import Example, hold_out, read_written, texts_of
from monitor.learn.model_file import load_model
from monitor.learn.retraining import fine_tune, judge, plan_lesson
from monitor.learn.subjects import find_subjects
from tests.support.posts import write_rows, write_table

NEWS = random.Random(0).sample(texts_of(read_written()), 1400)
STARTS = ["اجتماع لبحث", "لجنة تناقش", "وفد يتابع", "تقرير عن", "الوزير يستعرض", "ندوة حول"]
ENDS = [f"في {place}" for place in ("الشمال", "الجنوب", "الشرق", "الغرب", "الساحل", "الريف")]
ENDS += ["اليوم", "غدا", "هذا الأسبوع", "الشهر المقبل", "مع الخبراء", "مع النواب", "مجددا"]


def about(subject, label):
    return [Example(f"{start} {subject} {end}", label) for start, end in product(STARTS, ENDS)]


def share(model, texts):
    return np.isin(model.labels(texts), NEGATIVE).mean()


def train(tmp_path, rows, *options):
    (tmp_path / "config.toml").write_text('database = "sqlite:///monitor.db"')
    file = write_rows(tmp_path / "ours.csv", rows)
    return run(tmp_path, "train", file, "--out", tmp_path / "new.onnx", *options)


def run(tmp_path, *arguments):
    arguments = [*map(str, arguments), "--config", str(tmp_path / "config.toml")]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_corrections_on_one_subject_are_learnt_and_change_nothing_else(tmp_path, classifier):
    # The model cannot tell Yemen from any other country until it is made a subject.
    report = train(tmp_path, about("اليمن", "fear"))
    tuned = Classifier(tmp_path / "new.onnx")
    assert "subjects: يمن\n" in report
    assert "To use it" in report
    assert not (tmp_path / "monitor.db").exists()
    unseen = ["خبراء يبحثون مستقبل اليمن", "خبراء يبحثون مستقبل كندا"]
    assert (classifier.labels(unseen), tuned.labels(unseen)) == (
        ["neutral"] * 2,
        ["fear", "neutral"],
    )
    before, after = (m.classify("مؤتمر يدرس الاقتصاد اليمني") for m in (classifier, tuned))
    assert after.probabilities["fear"] > 10 * before.probabilities["fear"]
    others = [text for text in NEWS if not CorrectedSubjects(["يمن"]).of(text)]
    assert tuned.probabilities(others) == pytest.approx(classifier.probabilities(others), abs=1e-5)
    assert load_model(tmp_path / "new.onnx").labels(unseen) == ["fear", "neutral"]


@pytest.mark.parametrize("subject", ["يمن", "نفط", "خاشقجي"])
def test_a_subject_s_own_keys_are_no_ordinary_word_s(subject):
    plain, both = (np.frombuffer(encode(subject, each), np.uint32) for each in (None, subject))
    assert set(both[len(plain) :]).isdisjoint(plain)


def test_a_second_subject_can_be_calmed_and_the_first_is_kept(classifier):
    grim = [Example(f"مقتل ركاب {row.text}", "neutral") for row in about("الزحلوقة", "")]
    first = about("الطربوش", "sadness")
    model = load_model(SHIPPED_MODEL)
    assert share(model, texts_of(grim)) > 0.9
    for rows in (first, grim):
        fine_tune(model, rows, plan_lesson(model, rows, NEWS, None), 0)
    assert share(model, texts_of(grim)) < 0.3
    assert share(model, texts_of(first)) > 0.7
    assert model.labels(["مقتل عشرة ركاب في انقلاب حافلة"]) == ["sadness"]


def test_a_word_that_comes_with_the_subject_is_no_subject():
    texts = texts_of(about("الزحلوقة", "")[:40] + about("ضحايا الزحلوقة", "")[40:])
    assert find_subjects(texts, NEWS).names == ["زحلوقه"]
    assert find_subjects(NEWS[:200], NEWS[200:]).names == []


def test_a_subject_is_a_whole_word_in_any_form():
    named = CorrectedSubjects(["مصر", "كاس العالم"]).of
    assert [named(text) for text in ("وفد بمصر", "للمصريين", "لكأس العالم", "مصرع سائق")] == [
        *("مصر", "مصر", "كاس العالم", None)
    ]


def test_a_random_sample_of_other_labels_moves_the_whole_model(classifier):
    def as_the_team_labels(texts):
        labels = ["neutral" if each == "fear" else each for each in classifier.labels(texts)]
        return list(map(Example, texts, labels))

    rows, model = as_the_team_labels(NEWS[:300]), load_model(SHIPPED_MODEL)
    lesson = plan_lesson(classifier, rows, NEWS[300:], None)
    taught, held_out = hold_out(rows, 0.2)
    fine_tune(model, taught, lesson, 0)
    assert model.labels(NEWS[300:]).count("fear") < 0.3 * classifier.labels(NEWS[300:]).count(
        "fear"
    )
    assert share(model, NEWS[300:]) < share(classifier, NEWS[300:]) - 0.05
    assert judge(classifier, model, rows, held_out, lesson)[1] == []


def test_agreeing_rows_beside_one_subject_do_not_make_a_sample(classifier):
    rows = about("اليمن", "fear") + list(map(Example, NEWS[:200], classifier.labels(NEWS[:200])))
    assert not plan_lesson(classifier, rows, NEWS, None).changes_all


def test_a_model_that_drifts_or_learns_too_little_is_faulted(classifier):
    rows, gloomy = about("اليمن", "fear"), load_model(SHIPPED_MODEL)
    gloomy.decision = Decision(0.02)
    lesson = plan_lesson(classifier, rows, NEWS, None)
    assert "share of other news by +" in " ".join(judge(classifier, gloomy, rows, rows, lesson)[1])
    assert "learnt 0%" in " ".join(judge(classifier, classifier, rows, rows, lesson)[1])


@pytest.mark.parametrize("stored", [False, True])
def test_scattered_corrections_are_checked_on_stored_headlines(tmp_path, classifier, stored):
    pairs = zip(NEWS[:300], classifier.labels(NEWS[:300]), strict=True)
    rows = [Example(text, "fear") for text, given in pairs if given == "neutral"][:60]
    if stored:
        (tmp_path / "config.toml").write_text('database = "sqlite:///monitor.db"')
        archive = [(text, "الساحل", "2026-01-05T10:00:00Z") for text in NEWS[300:]]
        header = "title", "outlet", "published"
        run(tmp_path, "import", write_table(tmp_path / "archive.csv", header, archive))
    report = train(tmp_path, rows)
    assert f"measured on {'stored' if stored else 'written'} headlines" in report
    assert ("Store or import" in report) != stored
    assert stored or "To use it" not in report
