"""Reading a query as people type it."""

from functools import lru_cache

from monitor.core.query import Query, all_words_in
from monitor.query.errors import Fault, QueryError
from monitor.query.forms import forms_of

MAX_LENGTH = 2_000
MAX_FORMS = 20_000


@lru_cache(maxsize=256)
def read_query(text: str) -> Query:
    """Raises QueryError, which says where and why."""
    from monitor.query.grammar import parse  # Lark is slow to import, and few commands need it.

    if len(text) > MAX_LENGTH:
        raise QueryError(Fault.TOO_LONG, text, MAX_LENGTH, MAX_LENGTH)
    query, forms = parse(text), 0
    for words in all_words_in(query):
        forms += len(forms_of(words))
        if forms > MAX_FORMS:
            raise QueryError(Fault.TOO_MANY_FORMS, text, max(text.find(words.text), 0), MAX_FORMS)
    return query
