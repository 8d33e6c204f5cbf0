"""Calibrating probabilities and setting the decision rule, on rows held out of training."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.metrics import confusion_matrix

from monitor.core.emotions import EMOTIONS
from monitor.emotion.decision import IS_NEGATIVE, Decision
from monitor.learn.metrics import Confusion, Floats
from monitor.learn.model import Model

# The rule has only two numbers to set: seven free weights would fit the noise of the rare emotions.
THRESHOLDS = np.arange(0.26, 0.62, 0.02)
PRIOR_POWERS = np.arange(0.0, 0.65, 0.05)
# An emotion that the model never gives would otherwise get an infinite weight.
RAREST = 1e-4
# Two points of F1 are worth one point of bias in the share.
SHARE_BIAS_COST = 0.02
# Penalising the offsets keeps an emotion with no held-out row from being ruled out.
BIAS_PENALTY = 1.0


def share_weights(truth: NDArray[np.intp], negative_share: float) -> Floats:
    """Row weights under which the negative rows make up `negative_share`."""
    negative = IS_NEGATIVE[truth]
    found = float(negative.mean())
    return np.where(negative, negative_share / found, (1 - negative_share) / (1 - found))


def fit_scaling(
    logits: NDArray[np.float32], truth: NDArray[np.intp], weights: Floats
) -> tuple[float, Floats]:
    """The factor and the seven offsets under which `logits` make `truth` most likely."""

    def loss(values: Floats) -> float:
        logs = log_softmax(values[0] * logits + values[1:], axis=1)[np.arange(len(truth)), truth]
        return float(BIAS_PENALTY * values[1:] @ values[1:] - weights @ logs) / len(truth)

    best = minimize(loss, [1.0] + [0.0] * len(EMOTIONS)).x
    return best[0], best[1:]


def fit_decision(
    probabilities: NDArray[np.float32], truth: NDArray[np.intp], weights: Floats
) -> Decision:
    """The rule that does best on macro-F1, negative F1 and the share together."""
    prior = np.average(probabilities, axis=0, weights=weights).clip(min=RAREST)

    def merit(decision: Decision) -> float:
        chosen, labels = decision.choose(probabilities), range(len(EMOTIONS))
        counts = confusion_matrix(truth, chosen, labels=labels, sample_weight=weights)
        result = Confusion(EMOTIONS, counts)
        return result.macro_f1 + result.negative_f1 - SHARE_BIAS_COST * abs(result.share_bias)

    rules = (
        Decision(round(float(threshold), 2), tuple((prior**-power).round(3).tolist()))
        for threshold, power in product(THRESHOLDS, PRIOR_POWERS)
    )
    return max(rules, key=merit)


def calibrate(model: Model, texts: Sequence[str], truth: NDArray[np.intp], weights: Floats) -> None:
    """Rescale the last layer of `model` and set its decision rule."""
    factor, offsets = fit_scaling(model.logits(texts)[0], truth, weights)
    verdict = model.network.level_two.verdict
    with torch.no_grad():
        verdict.weight.mul_(factor)
        verdict.bias.mul_(factor).add_(torch.from_numpy(offsets))
    model.decision = fit_decision(model.probabilities(texts), truth, weights)
