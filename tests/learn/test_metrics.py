from operator import attrgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from monitor.core.emotions import EMOTIONS
from monitor.emotion.decision import IS_NEGATIVE
from monitor.learn.calibration import fit_decision, fit_scaling, share_weights
from monitor.learn.metrics import Confusion, calibration_error, share_errors

emotions = st.sampled_from(EMOTIONS)


def two_sided(found, missed, false_alarms, rest):
    return Confusion(("fear", "neutral"), np.array([[found, missed], [false_alarms, rest]], float))


def drawn_from(probabilities, rng):
    return (rng.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


@given(st.lists(st.tuples(emotions, emotions), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    truth, given = zip(*pairs, strict=True)
    confusion = Confusion.of(truth, given, EMOTIONS)
    expected = precision_recall_fscore_support(truth, given, average="macro", zero_division=0)
    found = [confusion.macro(confusion.precision), confusion.macro(confusion.recall)]
    assert [*found, confusion.macro_f1] == pytest.approx(expected[:3])
    assert confusion.accuracy == pytest.approx(accuracy_score(truth, given))


def test_one_negative_emotion_taken_for_another_is_still_negative():
    confusion = Confusion.of(["fear", "anger", "neutral"], ["sadness", "disgust", "surprise"])
    assert (confusion.accuracy, confusion.negative_f1, confusion.share_bias) == (0, 1, 0)


def test_the_share_error_is_taken_over_runs_of_a_hundred_rows():
    truth = ["neutral"] * 115 + ["fear"] * 10
    given = ["anger"] * 15 + ["neutral"] * 110
    assert share_errors(truth, given) == pytest.approx([15, 5, -5])
    assert Confusion.of(truth, given).share_bias == pytest.approx(4)
    assert len(share_errors(truth[:99], given[:99])) == 0


def test_a_measure_that_the_rows_cannot_give_is_not_a_number():
    confusion = two_sided(0, 0, 0, 50)
    assert np.isnan([confusion.negative_f1, *confusion.interval(attrgetter("negative_f1"))]).all()


def test_the_interval_of_accuracy_is_the_binomial_one():
    interval = two_sided(400, 100, 100, 400).interval(attrgetter("accuracy"))
    margin = 1.96 * (0.8 * 0.2 / 1000) ** 0.5
    assert interval == pytest.approx([0.8 - margin, 0.8 + margin], abs=0.004)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.9, 0.1]] * 10 + [[0.4, 0.6]] * 10)
    truth = np.array([0] * 7 + [1] * 3 + [1] * 8 + [0] * 2)
    assert calibration_error(probabilities, truth) == pytest.approx(0.2)


def test_scaling_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.dirichlet([0.5] * 7, 5000)
    factor, offsets = fit_scaling(2 * np.log(honest), drawn_from(honest, rng), np.ones(5000))
    assert factor == pytest.approx(0.5, abs=0.03)
    assert abs(offsets).max() < 0.15


@pytest.mark.parametrize("share", [0.2, 0.35])
def test_the_decision_rule_keeps_the_negative_share_true(share):
    rng = np.random.default_rng(0)
    honest = rng.dirichlet([0.1, 0.05, 0.1, 0.1, 1, 0.1, 0.05], 3000)
    truth = drawn_from(honest, rng)
    weights = share_weights(truth, share)
    chosen = fit_decision(honest, truth, weights).choose(honest)
    assert np.average(IS_NEGATIVE[chosen], weights=weights) == pytest.approx(share, abs=0.015)
