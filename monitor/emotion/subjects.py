"""The subjects that a model was corrected on, each a word or two, such as نفط or كاس العالم."""

from collections.abc import Iterable
from itertools import pairwise, product

from monitor.text.normalise import words
from monitor.text.prefixes import ARTICLE, attach, particles

_ENDINGS = ("", "ا", "ه", "ات", "ين", "ون", "ي", "يه", "يين", "يون")


def words_and_pairs(text: str) -> list[str]:
    found = words(text)
    return found + [" ".join(pair) for pair in pairwise(found)]


def written_forms(subject: str) -> set[str]:
    """A folded subject with each particle and each ending: نفط, والنفط, للنفط, النفطيه."""
    parts = product(particles(), ("", ARTICLE), _ENDINGS)
    return {attach(prefix, article + subject + ending) for prefix, article, ending in parts}


class CorrectedSubjects:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(dict.fromkeys(names))
        self._forms = {name: written_forms(name) for name in self.names}

    def of(self, text: str) -> str | None:
        """The first subject that a text names."""
        if not self.names:
            return None
        found = words_and_pairs(text)
        return next((name for name in self.names if not self._forms[name].isdisjoint(found)), None)
