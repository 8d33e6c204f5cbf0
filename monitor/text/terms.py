"""The forms in which a watchlist or search term may be written."""

from monitor.text.normalise import is_arabic, words

ARTICLE = "ال"
_CONJUNCTIONS = ("", "و", "ف")
_PREPOSITIONS = ("", "ب", "ل", "ك")
_PRONOUNS = ("ها", "هم", "هما", "نا")
_SHORTEST_STEM = 3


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
    if not word.startswith(ARTICLE) or len(word) < len(ARTICLE) + _SHORTEST_STEM:
        bases.append(ARTICLE + word)
        if alone and len(word) >= _SHORTEST_STEM:
            # A final ة, folded to ه, is written ت before a pronoun.
            stem = word[:-1] + "ت" if word.endswith("ه") else word
            bases += [stem + pronoun for pronoun in _PRONOUNS]
            bases.append(word + "ا")  # The accusative: هجوماً.
    if not first:
        return bases
    attached = [preposition + base for preposition in _PREPOSITIONS for base in bases]
    for base in bases:
        if base.startswith(ARTICLE):
            # ل + ال is written لل, and absorbs a ل that follows.
            attached.append("لل" + base.removeprefix(ARTICLE).removeprefix("ل"))
    return [conjunction + form for conjunction in _CONJUNCTIONS for form in attached]
