"""The full-text index over titles and summaries."""

from collections.abc import Iterable
from itertools import product

from sqlalchemy import (
    ColumnElement,
    Connection,
    false,
    func,
    literal_column,
    select,
)

from monitor.store.tables import headline_words
from monitor.text.normalise import normalise
from monitor.text.terms import spellings

# This stands between a title and its summary so that no phrase matches across them.
# No search can find it, because a normalised word never mixes letters and digits.
PHRASE_BREAK = " x0x "
MAX_PHRASE_WORDS_INFLECTED = 4


def searchable(*texts: str) -> str:
    """The `words` column for some texts."""
    return PHRASE_BREAK.join(normalise(text) for text in texts if text)


def words_match(
    connection: Connection, terms: Iterable[str], unless: Iterable[str] = ()
) -> ColumnElement[bool]:
    """A WHERE clause on the full-text index: any of the terms, and none of those in `unless`.

    A term matches in the title or summary, in any spelling, with or without particles.
    """
    sqlite = connection.dialect.name == "sqlite"
    wanted, unwanted = (_any_of(each, sqlite=sqlite) for each in (terms, unless))
    if not wanted:
        return false()
    query = f"({wanted}) {'NOT' if sqlite else '& !'} ({unwanted})" if unwanted else wanted
    if sqlite:
        return headline_words.c.words.bool_op("MATCH")(query)
    # A subquery hides the many spellings from the planner, which would take them for many matches
    # and read the whole table.
    parsed = select(func.to_tsquery(literal_column("'simple'"), query)).scalar_subquery()
    return literal_column("vector").bool_op("@@")(parsed)


def _any_of(terms: Iterable[str], *, sqlite: bool) -> str:
    # Words hold only letters and digits, so they cannot act as query syntax.
    phrases = [phrase for term in terms if (phrase := spellings(term))]
    if sqlite:
        return " OR ".join(f'"{text}"' for phrase in phrases for text in _written_out(phrase))
    return " | ".join(
        " <-> ".join(f"({' | '.join(forms)})" for forms in _capped(phrase)) for phrase in phrases
    )


def _capped(phrase: list[list[str]]) -> list[list[str]]:
    """Later words of a long phrase match only as typed, which bounds the combinations."""
    return [
        forms if place < MAX_PHRASE_WORDS_INFLECTED else forms[:1]
        for place, forms in enumerate(phrase)
    ]


def _written_out(phrase: list[list[str]]) -> Iterable[str]:
    return map(" ".join, product(*_capped(phrase)))
