"""Finding what some corrected headlines are about."""

from collections import Counter
from collections.abc import Sequence
from math import log

from monitor.emotion.subjects import CorrectedSubjects, words_and_pairs, written_forms
from monitor.text.normalise import is_arabic
from monitor.text.prefixes import SHORTEST_STEM, without_article
from monitor.text.stop_words import STOP_WORDS

# Each subject accounts for this part of the headlines, and for this many at least.
MIN_PART, MIN_HEADLINES = 0.1, 8
# A subject is named this many times as often in the headlines as in other news.
MIN_RATIO = 3
# Any set of headlines has some common words. They are its subjects only if they cover this much.
MIN_COVERED = 0.6
MAX_SUBJECTS, CANDIDATES = 6, 100


def find_subjects(texts: Sequence[str], news: Sequence[str]) -> CorrectedSubjects:
    """A few words or pairs of words that cover most of `texts` and are much rarer in `news`.

    A word that mostly comes with a subject already found is passed over. In headlines about one
    murder, "killing" is common, but it is not what they are about.
    """
    own, other = ([set(words_and_pairs(text)) for text in each] for each in (texts, news))
    counts = Counter(without_article(term) for terms in own for term in sorted(terms - STOP_WORDS))
    in_news = Counter(term for terms in other for term in terms)
    ranked = []
    for name, _ in counts.most_common(CANDIDATES):
        forms = written_forms(name)
        named = {at for at, terms in enumerate(own) if not terms.isdisjoint(forms)}
        ratio = len(named) / len(own) * (1 + len(other)) / (1 + sum(in_news[f] for f in forms))
        if ratio >= MIN_RATIO and len(name) >= SHORTEST_STEM and is_arabic(name):
            ranked.append((len(named) * log(ratio), len(name), name, named))
    names: list[str] = []
    covered: set[int] = set()
    for *_, name, named in sorted(ranked, reverse=True):
        needed = max(MIN_PART * len(own), MIN_HEADLINES, len(named) / 2)
        if len(named - covered) >= needed and len(names) < MAX_SUBJECTS:
            names.append(name)
            covered |= named
    return CorrectedSubjects(names if len(covered) >= MIN_COVERED * len(own) else ())
