"""The forms in which a watchlist or search term may be written."""

from monitor.text.normalise import is_arabic, words
from monitor.text.prefixes import ARTICLE, LI, SHORTEST_STEM, attach, particles

_PRONOUNS = ("ها", "هم", "هما", "نا")


def spellings(term: str) -> list[list[str]]:
    """For each word of a term, the normalised words that count as it.

    The first word may carry particles (وبالرياض). A word typed without the article also matches
    with it, but not the reverse: الرياض does not find رياض.
    """
    parts = words(term)
    return [
        _forms(word, first=not place, alone=len(parts) == 1) for place, word in enumerate(parts)
    ]


def _forms(word: str, *, first: bool, alone: bool) -> list[str]:
    if not is_arabic(word):
        return [word]
    bases = [word]
    if not word.startswith(ARTICLE) or len(word) < len(ARTICLE) + SHORTEST_STEM:
        bases.append(ARTICLE + word)
        if alone and len(word) >= SHORTEST_STEM:
            # A final ة, folded to ه, is written ت before a pronoun.
            stem = word[:-1] + "ت" if word.endswith("ه") else word
            bases += [stem + pronoun for pronoun in _PRONOUNS]
            bases.append(word + "ا")  # The accusative: هجوماً.
    if not first:
        return bases
    forms = [prefix + base for prefix in particles() for base in bases]
    # After ل the article loses its alef, and also its ل before a stem that begins with one: للجنة.
    stems = [base.removeprefix(ARTICLE) for base in bases if base.startswith(ARTICLE)]
    return forms + [
        attach(prefix, ARTICLE + stem.removeprefix(LI))
        for prefix in particles()
        if prefix.endswith(LI)
        for stem in stems
    ]
