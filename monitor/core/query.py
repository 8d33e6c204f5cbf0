"""A query as a tree. The `query` package reads it from text, and the store turns it into SQL."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    """A word, or several side by side, as they were typed."""

    text: str
    quoted: bool = False
    """Quoted words find no other spellings and no adjectives."""


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class Not:
    part: "Query"


Query = Words | AllOf | AnyOf | Not


def all_of(queries: Iterable[Query | None]) -> Query | None:
    """None stands for no query, both among the parts and in the result."""
    parts = tuple(filter(None, queries))
    return AllOf(parts) if len(parts) > 1 else next(iter(parts), None)


def any_term(terms: Iterable[str]) -> Query | None:
    """Any of some words or phrases, in which nothing is an operator."""
    parts = tuple(map(Words, terms))
    return AnyOf(parts) if len(parts) > 1 else next(iter(parts), None)


def words_in(query: Query | None, *, wanted: bool = True) -> Iterator[Words]:
    """The words that a query asks for, or without `wanted` those that it rules out."""
    match query:
        case Words() if wanted:
            yield query
        case Not(part):
            yield from words_in(part, wanted=not wanted)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from words_in(part, wanted=wanted)


def all_words_in(query: Query | None) -> list[Words]:
    return [*words_in(query), *words_in(query, wanted=False)]
