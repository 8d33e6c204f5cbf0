"""The two-level CNN at run time."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.errors import ModelError
from monitor.core.resources import MODELS
from monitor.emotion.decision import Decision
from monitor.emotion.features import FEATURES_VERSION, encode, groups_of_one_length, unpack
from monitor.emotion.subjects import CorrectedSubjects

SHIPPED_MODEL = MODELS / "headlines.onnx"
# A batch is kept small so that its activations stay in the processor's cache.
WORDS_PER_BATCH = 512

# A program that imported ONNX Runtime before this package has already started its telemetry.
# This call is all that can still be done: it stops the events about our models.
onnxruntime.disable_telemetry_events()


@dataclass(frozen=True, slots=True)
class Prediction:
    """A label and the seven probabilities. The label need not have the largest."""

    emotion: Emotion
    probabilities: dict[Emotion, float]


class EmotionModel(ABC):
    """What the headline model and the social one have in common."""

    def classify(self, text: str) -> Prediction:
        return self.classify_many([text])[0]

    def classify_many(self, texts: Sequence[str]) -> list[Prediction]:
        probabilities = self.probabilities(texts)
        return [
            Prediction(emotion, dict(zip(EMOTIONS, row, strict=True)))
            for emotion, row in zip(self.decide(probabilities), probabilities.tolist(), strict=True)
        ]

    def labels(self, texts: Sequence[str]) -> list[Emotion]:
        return self.decide(self.probabilities(texts))

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text and a column for each emotion, in the order of EMOTIONS."""

    @abstractmethod
    def decide(self, probabilities: NDArray[np.float32]) -> list[Emotion]:
        """The label for each row of `probabilities`."""


class Classifier(EmotionModel):
    """Labels Arabic text with the shipped model, or one written by `news-monitor train`.

    A text gets exactly the same result alone as in any batch. Threads may share one instance.
    """

    def __init__(self, path: str | Path | None = None, *, threads: int | None = None) -> None:
        path = Path(path or SHIPPED_MODEL)
        self._session = _open_session(path, threads)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if metadata.get("features") != FEATURES_VERSION:
            raise ModelError(f"{path} is not an emotion model for this version of news-monitor")
        self._decision = Decision(**json.loads(metadata["decision"]))
        self._subjects = CorrectedSubjects(json.loads(metadata.get("subjects", "[]")))
        self.version: str = metadata["version"]

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if isinstance(texts, str):
            raise TypeError("expected a sequence of texts, not one text")
        encoded = [encode(text, self._subjects.of(text)) for text in texts]
        result = np.empty((len(texts), len(EMOTIONS)), np.float32)
        for group in groups_of_one_length(encoded, WORDS_PER_BATCH):
            keys = unpack([encoded[position] for position in group])
            result[group] = self._session.run(None, {"keys": keys})[0]
        return result

    def decide(self, probabilities: NDArray[np.float32]) -> list[Emotion]:
        return self._decision.emotions(probabilities)


def _open_session(path: Path, threads: int | None) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise ModelError(f"there is no model file at {path}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # ONNX Runtime would keep a memory plan for every shape of batch, and so grow without end.
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's exceptions share no narrower base.
        raise ModelError(f"{path} is not a model file, or is damaged") from error
