"""Swapping the names in training texts, so that no name can come to stand for an emotion.

The few names in `monitor.text.names` are hidden from the network. This is for all the others.
"""

import random
import re
import tomllib
from collections.abc import Sequence

from monitor.core.resources import MODELS
from monitor.emotion.features import model_words
from monitor.text.names import ANY_NAME, NAMES
from monitor.text.normalise import normalise
from monitor.text.prefixes import BI, LI, WA, attach, particles

NAME_LISTS = MODELS / "names.toml"
# Tomorrow's headlines mostly name a listed country, so that is what most places stay or become.
HIDDEN_NAME_CHANCE = 0.5


class NameSwaps:
    """Gives `texts` with other names in them at each call."""

    def __init__(self, texts: Sequence[str], seed: int) -> None:
        self._texts, self._rng = texts, random.Random(seed)
        lists = {
            kind: [normalise(name) for name in re.findall(r"[^,\n]+", names)]
            for kind, names in tomllib.loads(NAME_LISTS.read_text("utf-8")).items()
        }
        people, places = lists["people"], lists["places"] + lists["parties"]
        # A name that is also a common word is put in, but never taken out.
        other_people = people + lists["ambiguous_people"]
        other_places = places + lists["ambiguous_places"] + lists["ambiguous_parties"]
        hidden = round(len(other_places) * HIDDEN_NAME_CHANCE / (1 - HIDDEN_NAME_CHANCE))
        other_places += [ANY_NAME] * hidden
        self._choices = {
            attach(prefix, name): (prefix, others)
            for prefix in reversed(particles([WA], [BI, LI]))
            for names, others in ((people, other_people), ([*places, *NAMES], other_places))
            for name in names
        }
        self._named = {
            position: words
            for position, text in enumerate(texts)
            if not self._choices.keys().isdisjoint(words := model_words(text))
        }

    def __call__(self) -> list[str]:
        texts = list(self._texts)
        for position, words in self._named.items():
            texts[position] = " ".join(map(self._swapped, words))
        return texts

    def _swapped(self, word: str) -> str:
        if word not in self._choices:
            return word
        prefix, others = self._choices[word]
        return attach(prefix, self._rng.choice(others))
