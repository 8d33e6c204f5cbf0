"""Training the social model: logistic regression over words, pieces and emoji."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from monitor.core.emotions import EMOTIONS
from monitor.core.errors import InputError
from monitor.learn.labelled import Example, labels_of, texts_of
from monitor.research.tf_idf import TfIdf

PENALTY = 4.0


class SocialModel:
    """Each label weighs the same in training, or fear and anger would seldom be given."""

    def __init__(self, rows: Sequence[Example]) -> None:
        self._terms = TfIdf(texts_of(rows))
        self._regression = LogisticRegression(C=PENALTY, class_weight="balanced", max_iter=1000)
        self._regression.fit(self._terms.vectors, labels_of(rows))

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [str(label) for label in self._regression.predict(self._terms.transform(texts))]

    def save(self, path: Path) -> None:
        """Write the file that SocialClassifier reads."""
        if tuple(self._regression.classes_) != EMOTIONS:
            raise InputError(f"a social model needs rows of exactly: {', '.join(EMOTIONS)}")
        self._terms.save(path, self._regression.coef_.T, self._regression.intercept_)
