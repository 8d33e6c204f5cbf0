"""The texts that word vectors learn from, and the stems that their words reduce to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.events.lexicon import light_stem
from monitor.learn.events.streams import StreamRow, read_columns
from monitor.text.clean import clean_title
from monitor.text.normalise import normalise
from monitor.text.prefixes import ARTICLE, BI, FA, LI, SHORTEST_STEM, WA

STEMS = 55_000
TEXTS_AN_ARTICLE = 11
# A title is what gets grouped, so its words are the likelier to be needed.
TITLE_WEIGHT = 3

_OPENING_LETTERS = 40


@dataclass(frozen=True)
class Corpus:
    """No text of a labelled headline is in an article, and no scored title is in `titles`."""

    articles: list[list[str]]
    """The normalised texts of each article, its title first if known. Dated ones are in order."""
    titles: list[str]
    """Titles as they were published, the newest first."""


@dataclass(frozen=True)
class Vocabulary:
    stems: list[str]
    frequencies: list[int]
    numbers: dict[str, int]
    """Each known word's place in `stems`."""


def read_corpus(streams: Sequence[StreamRow], titles: Iterable[Path], sentences: Path) -> Corpus:
    """`sentences` lists each article's lead and then its body. A summary names its article."""
    bodies: dict[str, list[str]] = {}
    body: list[str] = []
    for row in read_columns(sentences, "kind", "sentence"):
        if row["kind"] == "lead":
            body = bodies[_opening(row["sentence"])] = []
        body.append(normalise(row["sentence"]))

    articles = []
    # The labelled rows go first, so that no other row can claim one of their articles.
    for headline in sorted(streams, key=lambda headline: not headline.part):
        title, summary = headline.arrival.title, headline.arrival.summary
        texts = [normalise(title), *bodies.pop(_opening(summary), [normalise(summary)])]
        if headline.trainable and not headline.part:
            articles.append(list(dict.fromkeys(filter(None, texts))))

    scored = {normalise(row.arrival.title) for row in streams if row.scored or not row.trainable}
    rows = [row for path in titles for row in read_columns(path, "published", "title")]
    rows.sort(key=lambda row: row["published"], reverse=True)
    published = dict.fromkeys(row["title"] for row in rows)
    return Corpus(
        [texts[:TEXTS_AN_ARTICLE] for texts in [*articles, *bodies.values()] if len(texts) > 1],
        [title for title in published if normalise(clean_title(title)) not in scored],
    )


def _opening(text: str) -> str:
    return re.sub(r"[\W_]", "", text)[:_OPENING_LETTERS]


def choose_vocabulary(corpus: Corpus) -> Vocabulary:
    titles = [normalise(title) for title in corpus.titles]
    articles = [" ".join(texts) for texts in corpus.articles]
    counts = Counter(word for text in [*titles, *articles] for word in text.split())
    stem_of = {word: _stem(word, counts) for word in counts}
    frequencies = Counter(
        stem
        for text in titles * TITLE_WEIGHT + articles
        for stem in dict.fromkeys(stem_of[word] for word in text.split())
    )
    commonest = dict(frequencies.most_common(STEMS))
    places = {stem: place for place, stem in enumerate(commonest)}
    numbers = places | {word: places[stem] for word, stem in stem_of.items() if stem in places}
    return Vocabulary(list(commonest), list(commonest.values()), numbers)


def _stem(word: str, counts: Counter[str]) -> str:
    # A first letter is a particle if the word is commoner without it. A word that takes the
    # article, as الوزير does, owns its first letter.
    while (
        len(word) > SHORTEST_STEM
        and word[0] in (WA, FA, BI, LI)
        and not word.startswith(LI + LI)
        and counts[word[1:]] > counts[word] + 3 * counts[ARTICLE + word]
    ):
        word = word[1:]
    return light_stem(word)
