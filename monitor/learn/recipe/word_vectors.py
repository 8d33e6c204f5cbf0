"""The words of a corpus, and fastText vectors for them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from gensim.models import FastText
from numpy.typing import NDArray

from monitor.emotion.features import model_words
from monitor.text.names import STAND_INS
from monitor.text.normalise import fold, strip_marks

FASTTEXT_DIMENSIONS = 128
FASTTEXT_EPOCHS = 6
# A wide window draws together words of one subject, which matters more here than grammar.
FASTTEXT_WINDOW = 8


def anonymous_words(text: str) -> list[str]:
    return [STAND_INS.get(word, word) for word in model_words(text)]


def fasttext_vectors(texts: Sequence[str], words: Sequence[str], seed: int) -> NDArray[np.float32]:
    """Skip-gram vectors for `words`, learnt from `texts`."""
    model = FastText(
        [anonymous_words(text) for text in texts],
        sg=1,
        vector_size=FASTTEXT_DIMENSIONS,
        window=FASTTEXT_WINDOW,
        epochs=FASTTEXT_EPOCHS,
        min_count=3,
        min_n=3,
        max_n=5,
        bucket=500_000,
        sample=1e-4,
        alpha=0.05,
        seed=seed,
        workers=1,  # More workers would make the result depend on timing.
    )
    return np.array(model.wv[words], np.float32)


def word_counts(texts: Sequence[str]) -> dict[str, int]:
    """The words that occur more than once, commonest first."""
    counts = Counter(word for text in texts for word in anonymous_words(text))
    return {word: count for word, count in counts.most_common() if count > 1}


def usual_spellings(texts: Sequence[str], words: Sequence[str]) -> list[str]:
    """Each folded word as it is most often written, which is how an encoder knows it."""
    written = Counter(word for text in texts for word in re.findall(r"\w+", strip_marks(text)))
    usual = {fold(word): word for word, _ in reversed(written.most_common())}
    return [usual.get(word, word) for word in words]
