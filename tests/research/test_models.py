import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.core.emotions import EMOTIONS
from monitor.core.errors import InputError, ModelError
from monitor.core.resources import MODELS
from monitor.emotion.irony import IRONY_FILE, IronyDetector, routed_vote
from monitor.emotion.posts import post_tokens
from monitor.emotion.social import SOCIAL_FILE, SocialClassifier
from monitor.learn.labelled import Example, texts_of
from monitor.research import corpora
from monitor.research.irony import RoutedCommittees
from monitor.research.social import SocialModel
from tests.support.posts import CUES, IRONY_CUES, cued_rows, write_rows, write_table

MOCKERY = "هههههه يا سلام على العبقري ده ناقص يقولنا انه اخترع الشمس 😂"
NOTICE = "وزير الصحة يفتتح مستشفى جديدا في العاصمة"
POSTS = {
    "الف مبروك يا صاحبي فرحتني والله 😍": "happiness",
    "قلبي مكسور ودموعي ما وقفت من يوم فراقك 💔": "sadness",
    "خايفة مرة من الامتحان بكرة ومرعوبة": "fear",
    "ايه القرف ده حاجة مقرفة ومقززة 🤮": "disgust",
    "معقول؟! غريبة والله ما توقعتها 😳": "surprise",
    "تعلن الجامعة عن موعد التسجيل للفصل الدراسي عبر الرابط": "neutral",
}


@pytest.fixture(scope="module")
def social():
    return SocialClassifier()


@pytest.fixture
def corpus_folder(tmp_path):
    """The public corpora's layout, filled with made-up posts."""
    names = {"happiness": "love", "neutral": "acceptance"}
    write_table(
        tmp_path / "exaaec/ExaAEC.csv",
        ("text", "label"),
        [(r.text, [names.get(r.label, r.label), "anticipation"]) for r in cued_rows(CUES, 20)],
    )
    for seed, part in enumerate(("train", "dev", "test"), 1):
        rows = cued_rows({"both": "ظلم رعب", "none": "اجتماع"}, 5, seed)
        write_table(
            tmp_path / f"brighter/ary_{part}.csv",
            ("id", "text", "anger", "fear"),
            [(1, r.text, *[int(r.label == "both")] * 2) for r in rows],
        )
    for seed, file in enumerate(
        (
            "sa7r_irony/SaudiIrony.csv",
            *(f"arsarcasm_v2/{part}_data.csv" for part in ("training", "testing")),
            *(f"isarcasmeval_ar/{part}.csv" for part in ("train.Ar", "task_A_Ar_test")),
        ),
        4,
    ):
        write_rows(tmp_path / file, cued_rows(IRONY_CUES, 30, seed), ("tweet", "sarcasm"))
    return tmp_path


def test_a_post_is_read_as_words_emoji_and_expressive_signs():
    post = "RT @a_b: و الله #يوم_جميييييل ب كل شيء 😍😍!!! 2020 https://example.invalid/x"
    assert post_tokens(post) == ["والله", "يوم", "جمييل", "بكل", "شيء", "😍", "😍", "!!"]


def test_the_shipped_social_model_reads_plain_feelings(social):
    assert [each.emotion for each in social.classify_many(list(POSTS))] == list(POSTS.values())


def test_prayers_are_not_called_negative(social):
    prayers = ["الحمد لله", "اللهم صل على محمد", "جزاك الله خير"]
    assert {each.emotion for each in social.classify_many(prayers)} <= {"happiness", "neutral"}


@given(st.lists(st.text() | st.sampled_from(list(POSTS)), min_size=1, max_size=4))
def test_any_post_gets_the_same_seven_probabilities_alone_as_in_a_batch(social, texts):
    first = social.classify_many(texts)[0]
    assert first == social.classify_many(texts[:1])[0]
    assert tuple(first.probabilities) == EMOTIONS
    assert sum(first.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_the_shipped_irony_model_tells_mockery_from_a_notice():
    assert IronyDetector().detect_many([MOCKERY, NOTICE]) == [True, False]


def test_classify_labels_posts_and_their_irony(run):
    lines = [
        "@a_very_long_name @another_long_name مبروك https://example.invalid/abc",
        MOCKERY,
        "hi",
    ]
    options = "classify", "--model", "social", "--irony"
    printed = run(*options, "--format", "jsonl", stdin="\n".join(lines))
    greeting, mockery, english = map(json.loads, printed.splitlines())
    assert (greeting["text"], greeting["emotion"]) == (lines[0], "happiness")
    assert tuple(greeting["probabilities"]) == EMOTIONS
    assert [each["irony"] for each in (greeting, mockery, english)] == [False, True, None]
    assert run(*options, stdin=MOCKERY).split("\t")[2] == "ironic"


def test_asking_for_irony_changes_no_headlines_label(run):
    plain, asked = (
        json.loads(run("classify", "--format", "jsonl", *more, stdin=NOTICE))
        for more in ([], ["--irony"])
    )
    assert "irony" not in plain
    assert asked == {**plain, "irony": False}


def test_a_posts_label_can_be_explained(run):
    assert "[مبروك]" in run("classify", "--model", "social", "--explain", stdin="مبروك على البيت")


def test_the_routed_committee_decides_by_two_votes_of_three():
    scores = np.array([[1, 0.1, 0.1, -9, -1, -1, -1], [-1, 1, 1, 1, 9, -0.1, -0.1]])
    assert routed_vote(scores).tolist() == [True, False]


def test_saved_models_score_as_the_trained_ones_do(tmp_path):
    rows = cued_rows(CUES, 10)
    unseen = [*POSTS, "", *(f"{a.text} {b.text}" for a in rows[:9] for b in rows[:9])]
    trained = SocialModel(rows)
    trained.save(tmp_path / SOCIAL_FILE)
    served = SocialClassifier(tmp_path)
    expected = trained._regression.predict_proba(trained._terms.transform(unseen))
    assert served.probabilities(unseen) == pytest.approx(expected, abs=2e-3)

    pairs = ("anger", "neutral"), ("surprise", "fear")
    saudi, general = (cued_rows({"ironic": CUES[a], "literal": CUES[b]}, 9) for a, b in pairs)
    committees = RoutedCommittees(saudi, general, served, 0)
    committees.save(tmp_path / IRONY_FILE)
    scores = IronyDetector(tmp_path)._scorer.scores(unseen, served.probabilities(unseen))
    expected = committees._voters.scores(committees._features.of(unseen))
    assert scores == pytest.approx(expected, abs=1e-2)


def test_shipped_models_are_plain_arrays_within_15_mb():
    files = [MODELS / SOCIAL_FILE, MODELS / IRONY_FILE]
    assert sum(file.stat().st_size for file in files) <= 15_000_000
    for file in files:
        with np.load(file, allow_pickle=False) as arrays:
            assert {array.dtype.kind for array in arrays.values()} == {"u", "f"}


def test_shipped_models_need_no_training_library():
    program = (
        "import sys; from monitor.emotion.irony import IronyDetector;"
        "IronyDetector().detect_many(['نص']);"
        "print(*{'torch', 'sklearn', 'scipy', 'emoji'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


@pytest.mark.parametrize("length", [0, 3, 5000])
def test_a_damaged_model_is_named(tmp_path, length):
    (tmp_path / SOCIAL_FILE).write_bytes((MODELS / SOCIAL_FILE).read_bytes()[:length])
    with pytest.raises(ModelError, match="damaged"):
        SocialClassifier(tmp_path)


def test_rebuilding_writes_both_models_and_measures_them(tables, corpus_folder, tmp_path):
    news = write_rows(tmp_path / "news.csv", cued_rows(IRONY_CUES, 4, seed=20))
    found = tables("rebuild-social", corpus_folder, "--out", tmp_path / "new", "--news", news)
    assert found["Social model: F1 of each label"][0]["accuracy"] > 0.9
    assert len(found["Irony, by majority vote"]) == 3 * 4
    assert found["Straight news called ironic"] == [{"headlines": 8, "flagged": 4, "share": 0.5}]
    assert IronyDetector(tmp_path / "new").detect_many(["عبقري", "تقرير"]) == [True, False]


def test_no_irony_test_tweet_is_trained_on(corpus_folder):
    leaked = corpora.social_split(corpus_folder, [], 0).train[0].text
    write_rows(
        corpus_folder / "arsarcasm_v2/testing_data.csv",
        [Example(f"RT @a: {leaked}", "TRUE")],
        ("tweet", "sarcasm"),
    )
    with (corpus_folder / "isarcasmeval_ar/train.Ar.csv").open("a", encoding="utf-8") as file:
        file.write(f"{leaked},1\n")
    irony = corpora.irony_splits(corpus_folder, 0)
    social = corpora.social_split(corpus_folder, irony[corpora.GENERAL].test, 0)
    assert all(leaked not in texts_of(split.train) for split in [social, *irony.values()])


def test_a_post_with_two_emotions_trains_both_and_is_never_tested(corpus_folder):
    split = corpora.social_split(corpus_folder, [], 0)
    assert {row.label for row in split.train if "ظلم رعب" in row.text} == {"anger", "fear"}
    assert not any("ظلم رعب" in text for text in texts_of(split.test))


def test_irony_labels_are_read_as_people_write_them(tmp_path):
    cells = ["TRUE", "1", "تهكم\n", "Yes", "false", "0", "ليست تهكم", "Not sarcastic", ""]
    file = write_table(tmp_path / "a.csv", ("text", "irony"), [(":joy:", cell) for cell in cells])
    assert corpora.read_irony(file) == [
        Example("😂", label) for label in ["ironic"] * 4 + ["literal"] * 4
    ]


@pytest.mark.parametrize("cell", ["maybe", "-1", "0.5"])
def test_an_unclear_irony_label_is_refused_with_its_line(tmp_path, cell):
    with pytest.raises(InputError, match="line 2"):
        corpora.read_irony(write_table(tmp_path / "a.csv", ("text", "irony"), [("نص", cell)]))
