"""Which headlines a rule, chart or search is about."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from sqlalchemy import (
    ColumnElement,
    Connection,
    Subquery,
    false,
    func,
    literal_column,
    or_,
    select,
)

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

    def conditions(
        self, connection: Connection, among: Subquery | None = None
    ) -> list[ColumnElement[bool]]:
        """WHERE clauses on the headlines table.

        If they need hold only for the ids in `among`, most of the full-text index goes unread.
        """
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
            match = words_match(connection, self.terms, self.exclude_terms)
            found.append(_has_words(match, among))
        elif self.exclude_terms:
            found.append(~_has_words(words_match(connection, self.exclude_terms), among))
        return found


EVERYTHING = Scope()


def topics_of(names: Iterable[str]) -> str:
    """The `topics` column for some sections and tags."""
    return "".join(f"|{topic}" for topic in sorted({normalise(name) for name in names})) + "|"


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


def _has_words(match: ColumnElement[bool], among: Subquery | None) -> ColumnElement[bool]:
    ids = select(headline_words.c.rowid).where(match)
    if among is not None:
        # Without the + 0, a planner may walk the primary key from one end to find the extreme.
        low, high = (select(end(among.c.id + 0)).scalar_subquery() for end in (func.min, func.max))
        ids = ids.where(headline_words.c.rowid.between(low, high))
    return headlines.c.id.in_(ids)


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
