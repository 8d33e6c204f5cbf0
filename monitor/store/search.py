"""The full-text index over titles and summaries."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, literal_column, select

from monitor.core.query import AllOf, AnyOf, Not, Query, Words
from monitor.query.forms import forms_of
from monitor.store.tables import headline_words
from monitor.text.normalise import normalise

# This stands between a title and its summary so that no phrase matches across them.
# No search can find it, because a normalised word never mixes letters and digits.
PHRASE_BREAK = " x0x "
_NEVER_INDEXED = "x1x"
FEW_COMPARISONS = 800_000


class _Syntax(NamedTuple):
    next_to: str
    either: str
    both: str
    but_not: str


_FTS5 = _Syntax(" + ", " OR ", " AND ", " NOT ")
_TSQUERY = _Syntax(" <-> ", " | ", " & ", " & !")


class IndexSearch(NamedTuple):
    clause: ColumnElement[bool]
    """A WHERE clause on the full-text index."""
    inverted: bool
    """The clause finds what the query rules out, since an index cannot list what lacks a word."""


def searchable(*texts: str) -> str:
    """The `words` column for some texts."""
    return PHRASE_BREAK.join(normalise(text) for text in texts if text)


def index_search(connection: Connection, query: Query, rows: float = inf) -> IndexSearch:
    """`rows` is how many headlines the caller's other conditions leave, if that is known."""
    if connection.dialect.name == "sqlite":
        expression, inverted = _expression(query, _FTS5)
        return IndexSearch(headline_words.c.words.bool_op("MATCH")(expression), inverted)
    expression, inverted = _expression(query, _TSQUERY)
    # A subquery hides the many forms from the planner, which would take them for many matches
    # and read the whole table.
    parsed = select(func.to_tsquery(literal_column("'simple'"), expression)).scalar_subquery()
    matches: ColumnElement[bool] = literal_column("vector").bool_op("@@")(parsed)
    if rows * len(expression.split("|")) <= FEW_COMPARISONS:
        # Postgres's index lists a word's matches of all time, so a few rows are quicker to test.
        matches = func.coalesce(matches, False)
    return IndexSearch(matches, inverted)


def _expression(query: Query, syntax: _Syntax) -> tuple[str, bool]:
    """The query in an index's syntax, and whether that is its inverse."""
    match query:
        case Words():
            # Forms hold only lower-case letters and digits, so they cannot act as syntax.
            forms = [form.replace(" ", syntax.next_to) for form in sorted(forms_of(query))]
            return _joined(syntax.either, forms or [_NEVER_INDEXED]), False
        case Not(part):
            expression, inverted = _expression(part, syntax)
            return expression, not inverted
        case AnyOf(parts):
            return _expression(Not(AllOf(tuple(map(Not, parts)))), syntax)
        case AllOf(parts):
            expressions = [_expression(part, syntax) for part in parts]
            wanted = [expression for expression, inverted in expressions if not inverted]
            unwanted = [expression for expression, inverted in expressions if inverted]
            if not wanted:
                return _joined(syntax.either, unwanted), True
            sides = [_joined(syntax.both, wanted), _joined(syntax.either, unwanted)]
            return _joined(syntax.but_not, sides if unwanted else sides[:1]), False


def _joined(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 and parts[0][0] == "(" else f"({operator.join(parts)})"
