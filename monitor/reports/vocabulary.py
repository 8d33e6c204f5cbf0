"""What each word of some titles is, judged by the other forms in which Arabic news uses it.

Arabic has no capitals. But a common noun takes the article and pronouns, and a verb is seen both
with ي and with ت, while a name keeps one form.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stop_words import get_stop_words

from monitor.events.lexicon import is_usual_word, light_stem
from monitor.query.spellings import is_listed, spellings
from monitor.query.transliteration import is_foreign
from monitor.text.names import NAMES
from monitor.text.normalise import fold, is_arabic, words
from monitor.text.prefixes import ARTICLE, LI, SHORTEST_STEM, particles
from monitor.text.stop_words import STOP_WORDS

_ENDING = re.compile("(?<=...)(?:ات|ون|ين|يه|ا|نا|ها|هم|ت(?:ي|ين|ان|ا|ه|ها))$")
_PARTICLES = sorted(particles()[1:], key=len, reverse=True)
_LEADING = re.compile(f"^(?:{'|'.join([ARTICLE, *_PARTICLES])})+(?=...)")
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
    links: bool = False
    """It belongs in a term only between other words, as بن does."""


_NO_WORD = Word()


class Vocabulary:
    """Reading a word is slow, so only those that recur in the present titles are read."""

    def __init__(self, present: Sequence[str], earlier: Iterable[str]) -> None:
        distinct = list({*present, *earlier})
        folded = fold("\n".join(distinct)).split("\n")
        self._seen = set(folded)
        cores = dict(zip(distinct, (_LEADING.sub("", word) for word in folded), strict=True))
        uses = Counter(map(cores.__getitem__, present))
        self.words = {
            written: self._read(written)
            if uses[core] > 1 or (uses[core] and _is_known(core))
            else _NO_WORD
            for written, core in cores.items()
        }

    def _read(self, written: str) -> Word:
        bare = self._without_particles(written)
        word = fold(bare)
        if word in _LINKS:
            return Word(word, bare, links=True)
        if len(word) < SHORTEST_STEM or word in _STOP_WORDS or self._is_verb(word):
            return _NO_WORD
        spelt = min(self._seen.intersection(spellings(word)) | {word})
        return Word(light_stem(spelt), bare, bare != written)

    def _exists(self, *forms: str) -> bool:
        return any(form in self._seen or is_usual_word(form) for form in forms)

    def _without_particles(self, written: str) -> str:
        """The first letters are particles if the rest is a noun or a name, and the whole is not."""
        word = fold(written)
        if _is_known(word) or self._exists(ARTICLE + word):
            return written
        for prefix in filter(written.startswith, _PARTICLES):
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

    def is_name(self, word: str) -> bool:
        if _is_known(word) or not is_arabic(word):
            return True
        bare = word.removeprefix(ARTICLE)
        stem = _ENDING.sub("", bare)
        # A final ة, folded to ه, is written ت before a pronoun.
        owned = re.sub("ه$", "ت", bare)
        other_forms = [owned + "ها", owned + "هم"]
        if owned != bare:
            other_forms.append(owned + "ه")
        if stem != bare:
            other_forms += [ARTICLE + stem, ARTICLE + stem + "ه"]
        if bare != word:
            other_forms += [bare + "ا", word + "ه", word + "ات"]
        else:
            other_forms += ["ي" + word] if is_foreign(word) else ["ي" + word, ARTICLE + word]
        return not self._exists(*other_forms)


def _is_known(word: str) -> bool:
    return word in NAMES or is_listed(word)
