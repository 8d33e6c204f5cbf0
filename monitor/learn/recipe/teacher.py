"""A fine-tuned transformer whose probabilities the CNN learns from. It is never shipped."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from monitor.core.emotions import EMOTIONS
from monitor.core.progress import track
from monitor.learn.model import has_bfloat16
from monitor.learn.training import warm_up_then_decay
from monitor.text.normalise import strip_marks

BATCH_SIZE = 96
LEARNING_RATE = 8e-5
FROZEN_LAYERS = 2
MAX_SUBWORDS = 40
SUBWORDS_PER_QUESTION = 768
# Word vectors come from three depths, which hold a word's translations, meaning and emotion.
VECTOR_LAYERS = (0, -5, -1)
VERDICT_FILE = "verdict.pt"


def batches_by_length(
    lengths: NDArray[np.int64], size: int, rng: np.random.Generator | None = None
) -> list[NDArray[np.int64]]:
    """Row numbers in batches of like length, so little is padding. `rng` shuffles them."""
    order = np.argsort(lengths if rng is None else lengths + rng.random(len(lengths)))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return batches if rng is None else [batches[index] for index in rng.permutation(len(batches))]


class Teacher:
    """An encoder from the Hugging Face hub, or from a folder written by `save`."""

    def __init__(self, encoder: str | Path, device: torch.device) -> None:
        self._device = device
        self._bfloat16 = has_bfloat16(device)
        self._tokenizer = AutoTokenizer.from_pretrained(encoder)
        self._network = AutoModel.from_pretrained(
            encoder,
            add_pooling_layer=False,
            # Drawing dropout masks takes a fifth of the time on a CPU.
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        ).to(device)
        self._verdict = torch.nn.Linear(self._network.config.hidden_size, len(EMOTIONS)).to(device)
        if (saved := Path(encoder) / VERDICT_FILE).exists():
            self._verdict.load_state_dict(torch.load(saved, device))

    def fit(
        self, texts: Sequence[str], targets: NDArray[np.float32], epochs: int, seed: int
    ) -> None:
        rng = np.random.default_rng(seed)
        subwords = self._subwords(texts)
        lengths = np.array([len(ids) for ids in subwords])
        batches = [
            batch for _ in range(epochs) for batch in batches_by_length(lengths, BATCH_SIZE, rng)
        ]

        self._network.embeddings.requires_grad_(False)
        self._network.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        weights = *self._network.parameters(), *self._verdict.parameters()
        trained = [weight for weight in weights if weight.requires_grad]
        optimiser = torch.optim.AdamW(trained, LEARNING_RATE, fused=True)
        schedule = warm_up_then_decay(optimiser, len(batches))
        self._network.train()
        for batch in track(batches, "Fine-tuning the teacher"):
            logits = self._verdict(self._summaries([subwords[row] for row in batch]))
            wanted = torch.from_numpy(targets[batch]).to(self._device)
            torch.autograd.backward(torch.nn.functional.cross_entropy(logits, wanted))
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def answers(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, its seven logits and then the summary that they were read from."""

        def answer(subwords: list[list[int]]) -> torch.Tensor:
            summaries = self._summaries(subwords)
            return torch.cat([self._verdict(summaries), summaries], 1)

        return self._ask(texts, answer)

    def vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """What the encoder makes of each word alone, by word, layer of VECTOR_LAYERS and unit."""
        return self._ask(words, self._states)

    def save(self, folder: Path) -> None:
        self._network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        torch.save(self._verdict.state_dict(), folder / VERDICT_FILE)

    def _subwords(self, texts: Sequence[str]) -> list[list[int]]:
        plain = [strip_marks(text) for text in texts]
        return list(self._tokenizer(plain, truncation=True, max_length=MAX_SUBWORDS)["input_ids"])

    def _ask(
        self, texts: Sequence[str], answer: Callable[[list[list[int]]], torch.Tensor]
    ) -> NDArray[np.float32]:
        subwords = self._subwords(texts)
        lengths = np.array([len(ids) for ids in subwords])
        batches = batches_by_length(lengths, round(SUBWORDS_PER_QUESTION / lengths.mean()))
        self._network.eval().to(torch.bfloat16 if self._bfloat16 else torch.float32)
        with torch.inference_mode():
            answers = [
                answer([subwords[row] for row in batch]).cpu().numpy()
                for batch in track(batches, "Asking the teacher")
            ]
        return np.concatenate(answers)[np.concatenate(batches).argsort()]

    def _summaries(self, subwords: list[list[int]]) -> torch.Tensor:
        return self._states(subwords, [-1])[:, 0]

    def _states(
        self, subwords: list[list[int]], depths: Sequence[int] = VECTOR_LAYERS
    ) -> torch.Tensor:
        padded = self._padded(subwords)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            layers = self._network(**padded, output_hidden_states=True).hidden_states
        states = torch.stack([layers[depth] for depth in depths], 1).float()
        present = padded["attention_mask"][:, None, :, None]
        return torch.div((states * present).sum(2), present.sum(2))

    def _padded(self, subwords: list[list[int]]) -> Any:
        return self._tokenizer.pad({"input_ids": subwords}, return_tensors="pt").to(self._device)
