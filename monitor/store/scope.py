"""Which headlines a rule, chart or search is about."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from sqlalchemy import ColumnElement, Connection, false, func, literal_column, or_, select

from monitor.config import Config, Rule, Watchlist
from monitor.store.tables import headline_words, headlines
from monitor.text.normalise import normalise
from monitor.text.terms import spellings

# No normalised word mixes letters and digits, so no phrase can match across this.
PHRASE_BREAK = " x0x "
MAX_PHRASE_WORDS_INFLECTED = 4


@dataclass(frozen=True)
class Scope:
    """Empty means everything. Sections match a feed's section or an item's tags."""

    outlets: tuple[str, ...] = ()
    exclude_outlets: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    exclude_sections: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    exclude_terms: tuple[str, ...] = ()

    @classmethod
    def of_watchlist(cls, watchlist: Watchlist) -> "Scope":
        return cls(terms=watchlist.include, exclude_terms=watchlist.exclude)

    @classmethod
    def of_rule(cls, rule: Rule, config: Config) -> "Scope":
        watched = next((each for each in config.watchlists if each.name == rule.watchlist), None)
        terms = (watched.include, watched.exclude) if watched else ((), ())
        return cls(rule.outlets, rule.exclude_outlets, rule.sections, rule.exclude_sections, *terms)

    def has_outlet(self, outlet: str) -> bool:
        return (not self.outlets or outlet in self.outlets) and outlet not in self.exclude_outlets

    def conditions(self, connection: Connection) -> list[ColumnElement[bool]]:
        """WHERE clauses on the headlines table."""
        found: list[ColumnElement[bool]] = []
        if self.outlets:
            found.append(headlines.c.outlet.in_(self.outlets))
        if self.exclude_outlets:
            found.append(headlines.c.outlet.not_in(self.exclude_outlets))
        if self.sections:
            found.append(_in_any_section(self.sections))
        if self.exclude_sections:
            found.append(~_in_any_section(self.exclude_sections))
        if self.terms:
            found.append(mentions(connection, self.terms))
        if self.exclude_terms:
            found.append(~mentions(connection, self.exclude_terms))
        return found


EVERYTHING = Scope()


def topics_of(names: Iterable[str]) -> str:
    """The `topics` column for some sections and tags."""
    return "".join(f"|{topic}" for topic in sorted({normalise(name) for name in names})) + "|"


def searchable(*texts: str) -> str:
    """The `words` column for some texts."""
    return PHRASE_BREAK.join(normalise(text) for text in texts if text)


def mentions(connection: Connection, terms: Iterable[str]) -> ColumnElement[bool]:
    """The title or summary has any of the terms, in any spelling, with or without particles."""
    return headlines.c.id.in_(select(headline_words.c.rowid).where(words_match(connection, terms)))


def words_match(connection: Connection, terms: Iterable[str]) -> ColumnElement[bool]:
    """The same test, as a WHERE clause on the full-text index itself."""
    # Words hold only letters and digits, so they cannot act as query syntax.
    phrases = [phrase for term in terms if (phrase := spellings(term))]
    if not phrases:
        return false()
    if connection.dialect.name == "sqlite":
        query = " OR ".join(f'"{text}"' for phrase in phrases for text in _written_out(phrase))
        return headline_words.c.words.bool_op("MATCH")(query)
    query = " | ".join(
        " <-> ".join(f"({' | '.join(forms)})" for forms in _capped(phrase)) for phrase in phrases
    )
    return literal_column("vector").bool_op("@@")(
        func.to_tsquery(literal_column("'simple'"), query)
    )


def _capped(phrase: list[list[str]]) -> list[list[str]]:
    """Later words of a long phrase match only as typed, which bounds the combinations."""
    return [
        forms if place < MAX_PHRASE_WORDS_INFLECTED else forms[:1]
        for place, forms in enumerate(phrase)
    ]


def _written_out(phrase: list[list[str]]) -> Iterable[str]:
    return map(" ".join, product(*_capped(phrase)))


def _in_any_section(sections: Iterable[str]) -> ColumnElement[bool]:
    return or_(*(headlines.c.topics.contains(topics_of([section])) for section in sections))
