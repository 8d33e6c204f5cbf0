"""Arabic words that say nothing of a text's subject, folded."""

from stop_words import get_stop_words

from monitor.text.normalise import fold

STOP_WORDS = frozenset(map(fold, get_stop_words("arabic")))
