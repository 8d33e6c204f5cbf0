"""A network with its vocabulary and decision rule, as training holds it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from monitor.core.emotions import Emotion
from monitor.emotion.classifier import EmotionModel
from monitor.emotion.decision import Decision
from monitor.emotion.features import encode, groups_of_one_length, unpack
from monitor.emotion.subjects import CorrectedSubjects
from monitor.learn.network import Shape, TwoLevelCNN, WordTable

MAX_ROWS = 180_000
MIN_COUNT = 2
INITIAL_SPREAD = 0.02
WORDS_PER_BATCH = 4096


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has bfloat16 instructions. Emulating them is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))


def common_keys(texts: Iterable[str], max_rows: int = MAX_ROWS) -> NDArray[np.int64]:
    """A vocabulary: the sorted keys of the commonest views of the texts' words."""
    packed = b"".join(map(encode, texts))
    keys, counts = np.unique(np.frombuffer(packed, np.uint32), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:max_rows]
    return np.sort(keys[commonest[counts[commonest] >= min(MIN_COUNT, counts.max())]]).astype(int)


def table_positions(vocabulary: NDArray[np.int64], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each key's row in the table: one more than its place in the vocabulary, or 0 if unknown."""
    places = np.searchsorted(vocabulary, keys).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == keys, places + 1, 0)


@dataclass
class Model(EmotionModel):
    vocabulary: NDArray[np.int64]
    network: TwoLevelCNN
    decision: Decision = field(default_factory=Decision)
    subjects: CorrectedSubjects = field(default_factory=CorrectedSubjects)

    @classmethod
    def untrained(cls, vocabulary: NDArray[np.int64], shape: Shape, seed: int = 0) -> "Model":
        torch.manual_seed(seed)
        vectors = INITIAL_SPREAD * torch.randn(len(vocabulary) + 1, shape.dimensions)
        vectors[0] = 0
        return cls(vocabulary, TwoLevelCNN(shape, WordTable(vectors)))

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        return [encode(text, self.subjects.of(text)) for text in texts]

    def rows(self, encoded: Sequence[bytes]) -> torch.Tensor:
        """The network's input for encoded texts of one length."""
        return torch.from_numpy(table_positions(self.vocabulary, unpack(encoded)))

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """By network (level two, ReLU, shifted ReLU), text and label."""
        encoded = self.encode(texts)
        result = np.empty((3, len(texts), self.network.shape.labels), np.float32)
        with torch.inference_mode():
            for group in groups_of_one_length(encoded, WORDS_PER_BATCH):
                rows = self.rows([encoded[position] for position in group])
                result[:, group] = torch.stack(self.network(rows)).numpy()
        return result

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return torch.from_numpy(self.logits(texts)[0]).softmax(1).numpy()

    def decide(self, probabilities: NDArray[np.float32]) -> list[Emotion]:
        return self.decision.emotions(probabilities)
