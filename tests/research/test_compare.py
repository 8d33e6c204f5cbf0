import random

import numpy as np
import pytest
from scipy.sparse import identity

from monitor.core.errors import InputError
from monitor.learn.labelled import Example
from monitor.research import deep_cnn, headlines, tweets
from monitor.research.splits import Split
from tests.support.posts import CUES, IRONY_CUES, cued_rows, nonsense, write_rows

THREE = {label: CUES[label] for label in ("fear", "happiness", "neutral")}


def titled(tables, start):
    (rows,) = (rows for title, rows in tables.items() if title.startswith(start))
    return rows


@pytest.fixture
def cued(tmp_path):
    return write_rows(tmp_path / "cued.csv", cued_rows(THREE, 30))


def test_every_headline_method_learns_what_can_be_learnt(tables, tmp_path):
    file = write_rows(tmp_path / "rows.csv", cued_rows(THREE, 100))
    found = tables("compare", file, "--study", "headlines", "--features", "bow", "--folds", 0)
    accuracy = {row["method"]: row["accuracy"] for row in titled(found, "Headline methods")}
    assert list(accuracy) == list(headlines.METHODS)
    assert accuracy.pop("zeror") == pytest.approx(1 / 3, abs=0.02)
    assert min(accuracy.values()) > 0.75, accuracy
    assert sum(title.startswith("Confusion") for title in found) == len(headlines.METHODS)


def test_copies_of_random_labels_give_no_method_a_lead(tables, tmp_path):
    rng = random.Random(0)
    rows = [Example(f"{nonsense(rng)} {nonsense(rng)}", rng.choice("ab")) for _ in range(300)]
    file = write_rows(tmp_path / "copies.csv", rows * 4)
    for row in titled(tables("compare", file, "--methods", "knn-1,bayes"), "Headline methods"):
        assert row["CV accuracy"] < 0.65
        assert row["accuracy"] < 0.7


def test_fifty_folds_give_the_variance_of_their_accuracies(tables, tmp_path):
    # Fifty training rows, so each fold is one row, which ZeroR gets right 40 times.
    rows = cued_rows({"fear": "رعب"}, 50) + cued_rows({"neutral": "اجتماع"}, 13)
    file = write_rows(tmp_path / "rows.csv", rows)
    (row,) = titled(tables("compare", file, "--methods", "zeror", "--folds", 50), "Headline")
    assert row["CV accuracy"] == pytest.approx(0.8)
    assert row["variance"] == pytest.approx(0.8 * 0.2 * 50 / 49)


def test_features_are_boolean_stems_of_the_training_rows_alone():
    split = Split([Example("الانتخابات بالانتخابات قريبة", "a")], [Example("زلزال انتخاب", "a")])
    train, test = headlines._vectors(split, "bow")
    assert train.toarray().tolist() == [[1, 1]]
    assert test.toarray().tolist() == [[1, 0]]
    assert headlines._vectors(split, "ngrams")[0].shape[1] == 2 + 2 + 1


def test_level_two_learns_only_from_rows_that_level_one_never_saw(monkeypatch):
    seen = {"fit": set(), "predict_proba": set()}

    def watch(name):
        real = getattr(deep_cnn.DeepCnn, name)

        def spy(self, features, *rest):
            if features.shape[1] == 40:
                seen[name] |= {column // 2 for column in features.indices}
            return real(self, features, *rest)

        monkeypatch.setattr(deep_cnn.DeepCnn, name, spy)

    watch("fit")
    watch("predict_proba")
    groups = np.arange(40) // 2
    deep_cnn.StackedCnn(0).fit(identity(40, format="csr"), groups % 2, groups)
    assert (len(seen["fit"]), len(seen["predict_proba"])) == (15, 5)
    assert not seen["fit"] & seen["predict_proba"]


def test_a_sample_is_announced(tables, cued):
    found = tables("compare", cued, "--methods", "zeror", "--sample", 40)
    counts = found["Rows for the headlines study: 40 of 90 (--sample 0 takes all)"]
    assert sum(row["rows"] for row in counts) == 40


def test_a_tweet_is_cleaned_as_the_paper_says():
    tweet = "RT @some_one: أناااا في #قمة_الفرحِ 😍 :) 2021 wow http://example.invalid/سر"
    assert tweets.clean(tweet) == ["انا", "قمه", "الفرح"]


def test_the_tweet_grid_has_every_setting(tables, cued):
    found = tables("compare", cued, "--study", "tweets")
    grid = found["Tweet grid"]
    assert [row["terms"] for row in grid] == ["unigrams"] * 8 + ["bigrams"] * 8 + ["trigrams"] * 8
    assert [row["selected"] for row in grid[:8]] == [800, 1200, 2500, 3600, 5000, 7000, 8500, "all"]
    assert min(grid[0][f"{name} accuracy"] for name in ("bayes", "svm", "logistic")) > 0.75
    ranking = found["Tweet methods: 63 training rows, 27 test rows"]
    assert [row["macro-F1"] for row in ranking] == [1, 1]


def test_selection_keeps_the_terms_that_tell_labels_apart(monkeypatch):
    monkeypatch.setattr(tweets, "SELECTED", (3,))
    settings = tweets.grid(Split(cued_rows(THREE, 30), cued_rows(THREE, 5, seed=1)), 0)
    assert [each.confusion.accuracy for each in settings[:3]] == [1, 1, 1]


def test_irony_is_measured_with_and_without_emotions(tables, tmp_path):
    file = write_rows(tmp_path / "irony.csv", cued_rows(IRONY_CUES, 40), ("Tweet", "Sarcasm"))
    rows = titled(tables("compare", file, "--study", "irony"), "Irony")
    assert [(row["method"], row["emotion vector"]) for row in rows] == [
        (method, vector)
        for vector in ("without", "with")
        for method in ("bayes", "svm", "sgd", "vote")
    ]
    assert min(row["F1"] for row in rows) > 0.75


def test_a_label_cannot_command_the_terminal(run, tmp_path):
    file = write_rows(tmp_path / "rows.csv", cued_rows({"a\x1b[2jb": "رعب", "c|d": "فوز"}, 9))
    printed = run("compare", file, "--methods", "zeror")
    assert "\x1b" not in printed
    assert "c\\|d" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--methods", "bert"], "no method 'bert'"),
        (["--folds", 1], "at least 2"),
        (["--sample", 6], "two labels with 5 different texts"),
        (["--study", "tweets", "--methods", "svm"], "belong to --study headlines"),
        (["--study", "irony"], "no irony column"),
    ],
)
def test_a_mistake_is_named(run, cued, options, message):
    with pytest.raises(InputError, match=message):
        run("compare", cued, *options)


def test_the_tweet_grid_refuses_a_file_without_arabic(run, tmp_path):
    rows = [Example(f"word{a}{b}", a) for a in "ab" for b in "stuvwxyz"]
    with pytest.raises(InputError, match="Arabic"):
        run("compare", write_rows(tmp_path / "rows.csv", rows), "--study", "tweets")
