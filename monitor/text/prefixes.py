"""The particles that Arabic writes joined to the next word, as in وبالرياض, "and in Riyadh".

Their order is fixed: a conjunction, then a preposition, then the article. Stored story keys and
trained models depend on this table, so a particle cannot be added without changing both.
"""

from collections.abc import Sequence

ARTICLE = "ال"
CONJUNCTIONS = (WA, FA) = ("و", "ف")
PREPOSITIONS = (BI, LI, KA) = ("ب", "ل", "ك")
# With fewer letters left, ال is part of the word itself, as in ألف and ألم.
SHORTEST_STEM = 3


def particles(
    conjunctions: Sequence[str] = CONJUNCTIONS, prepositions: Sequence[str] = PREPOSITIONS
) -> list[str]:
    """Every way to write at most one conjunction and one preposition, starting with neither."""
    return [first + second for first in ("", *conjunctions) for second in ("", *prepositions)]


def attach(prefix: str, word: str) -> str:
    """Join particles to a word. After ل the article loses its alef: للرياض."""
    return prefix + (word[1:] if prefix.endswith(LI) and word.startswith(ARTICLE) else word)


def definite_prefixes(
    conjunctions: Sequence[str] = CONJUNCTIONS, prepositions: Sequence[str] = PREPOSITIONS
) -> list[str]:
    """The article as it is written after each choice of particles: ال, بال, لل, وال and so on."""
    return [attach(prefix, ARTICLE) for prefix in particles(conjunctions, prepositions)]


_DEFINITE = definite_prefixes()


def without_article(word: str) -> str:
    """A folded word less its article and the particles before the article."""
    prefix = next(filter(word.startswith, _DEFINITE), "")
    return word[len(prefix) :] if len(word) - len(prefix) >= SHORTEST_STEM else word
