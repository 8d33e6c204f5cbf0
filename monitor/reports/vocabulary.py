"""What each word of some titles is, judged by the other forms in which Arabic news uses it.

Arabic has no capitals. But a common noun takes the article and pronouns, and a verb is seen both
with ي and with ت, while a name keeps one form.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from zlib import crc32

from stop_words import get_stop_words

from monitor.events.grouping import EventModel
from monitor.events.lexicon import light_stem
from monitor.query.spellings import is_listed, spellings
from monitor.query.transliteration import guessed_spellings, is_foreign
from monitor.text.names import NAMES
from monitor.text.normalise import fold, is_arabic, words
from monitor.text.prefixes import ARTICLE, LI, SHORTEST_STEM, particles
from monitor.text.stop_words import STOP_WORDS

_ENDING = re.compile("(?<=...)(?:ات|ون|ين|يه|ا|نا|ها|هم|ت(?:ي|ين|ان|ا|ه|ها))$")
_PRESENT = re.compile("(?:[يت]|س[يتن])(.{2,}?)(?:ان|ون)?")
_LINKS = frozenset(words("بن بنت آل أبو عبد دي"))
_STOP_WORDS = frozenset(
    [
        *STOP_WORDS,
        *get_stop_words("english"),
        *words(
            "كيف لماذا ماذا متى أين ليس عبر قرب إثر جراء بشأن رغم وسط تحت فوق داخل خارج أبرز أكبر"
        ),
        *words("شاهد فيديو صور عاجل مباشر هل فهل وهل أدى"),
        *words("السبت الأحد الاثنين الثلاثاء الأربعاء الخميس الجمعة"),
    ]
)


class Word(NamedTuple):
    key: str = ""
    """Blind to spelling, particles and the article. Empty for what cannot be part of a term."""
    bare: str = ""
    """As it was written, less its particles."""
    has_particle: bool = False
    is_name: bool = False
    links: bool = False
    """It belongs in a term only between other words, as بن does."""


class Vocabulary:
    def __init__(self, written: Iterable[str]) -> None:
        self._seen = set(map(fold, set(written)))
        self.read = cache(self._read)

    def _read(self, written: str) -> Word:
        bare = self._without_particles(written)
        word = fold(bare)
        if word in _LINKS:
            return Word(word, bare, links=True)
        if len(word) < SHORTEST_STEM or word in _STOP_WORDS or self._is_verb(word):
            return Word()
        spelt = min(self._seen.intersection([*spellings(word), *guessed_spellings(word)]) | {word})
        return Word(light_stem(spelt), bare, bare != written, self._is_name(word))

    def _exists(self, *forms: str) -> bool:
        return any(form in self._seen or crc32(form.encode()) in _usual_words() for form in forms)

    def _without_particles(self, written: str) -> str:
        """The first letters are particles if the rest is a noun or a name, and the whole is not."""
        word = fold(written)
        if _is_known(word) or self._exists(ARTICLE + word):
            return written
        for prefix in sorted(filter(written.startswith, particles()[1:]), key=len, reverse=True):
            rest = written.removeprefix(prefix)
            if prefix.endswith(LI) and rest.startswith(LI) and not _is_known(fold(rest)):
                rest = ARTICLE + rest.removeprefix(LI)
            folded = fold(rest)
            is_noun = folded in self._seen or self._exists(ARTICLE + folded.removeprefix(ARTICLE))
            if len(folded) >= SHORTEST_STEM and (is_noun or _is_known(folded)):
                return rest
        return written

    def _is_verb(self, word: str) -> bool:
        if _is_known(word) or self._exists(ARTICLE + word):
            return False
        present = _PRESENT.fullmatch(word)
        if present and self._exists("ي" + present[1]) and self._exists("ت" + present[1]):
            return True
        return word.endswith("ت") and self._exists("ي" + word[:-1])

    def _is_name(self, word: str) -> bool:
        if _is_known(word) or not is_arabic(word):
            return True
        bare = word.removeprefix(ARTICLE)
        # A final ة, folded to ه, is written ت before a pronoun.
        owned = re.sub("ه$", "ت", bare)
        if self._exists(owned + "ها", owned + "هم") or (
            owned != bare and self._exists(owned + "ه")
        ):
            return False
        if (stem := _ENDING.sub("", bare)) != bare and self._exists(
            ARTICLE + stem, ARTICLE + stem + "ه"
        ):
            return False
        if bare != word:
            return not self._exists(bare + "ا", word + "ه", word + "ات")
        return not self._exists("ي" + word) and (
            is_foreign(word) or not self._exists(ARTICLE + word)
        )


@cache
def _usual_words() -> frozenset[int]:
    """The keys of the words that the model of events met in its training."""
    return frozenset(EventModel().lexicon.keys.tolist())


def _is_known(word: str) -> bool:
    return word in NAMES or is_listed(word)
