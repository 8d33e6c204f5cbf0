"""Why a query cannot be read, in a form that pages can translate."""

from enum import Enum

from monitor.core.errors import InputError

NEAR_LENGTH = 20


class Fault(Enum):
    """Each value is a message of the catalogue locale/<language>/causes.po."""

    NO_WORD = "the query holds no word to look for"
    OPEN_QUOTE = "the quote at character {position} is never closed: {near}"
    OPEN_BRACKET = "the bracket at character {position} is never closed: {near}"
    STRAY_BRACKET = "the bracket at character {position} closes nothing: {near}"
    NOTHING_BEFORE = "a word is missing before character {position}: {near}"
    NOTHING_AFTER = "a word is missing after the operator at character {position}: {near}"
    TOO_LONG = "a query may be at most {limit} characters"
    TOO_DEEP = "brackets and NOT may be nested at most {limit} deep"
    TOO_MANY_FORMS = "the query would look for more than {limit} forms; use fewer words"


class QueryError(InputError):
    """Show it in any language with `say.gettext(error.fault.value, **error.values)`."""

    def __init__(self, fault: Fault, query: str = "", at: int = 0, limit: int = 0) -> None:
        self.fault = fault
        self.position = at + 1
        """The character at which the fault lies, counted from 1."""
        near = "".join(filter(str.isprintable, query[at : at + NEAR_LENGTH]))
        self.values = {"position": self.position, "near": near, "limit": f"{limit:,}"}
        super().__init__(fault.value.format(**self.values))
