"""The grammar of queries. NOT binds most tightly, then AND, then OR."""

from collections.abc import Iterator, Sequence

from lark import Lark, Token, Transformer, UnexpectedToken

from monitor.core.query import AllOf, AnyOf, Not, Query, Words
from monitor.query.errors import Fault, QueryError
from monitor.query.spellings import is_compound
from monitor.text.normalise import normalise, strip_marks

MAX_DEPTH = 10
FEWEST_HEADLINE_WORDS = 5

_GRAMMAR = r"""
?start: all_of (_OR all_of)*
?all_of: operand (_AND? operand)*
?operand: WORD -> word
    | PHRASE -> phrase
    | _NOT operand -> negation
    | _OPEN start _CLOSE

PHRASE.2: /["«»“”„][^"«»“”„]*["«»“”„]/
_NOT.2: /(?<![^\s(),،"»”\u200e\u200f])[-–−]+[\u200e\u200f]*(?=[\w("«“])/
_OPEN: "("
_CLOSE: ")"
WORD: /[^\s"«»“”„(),،]+|["«»“”„]/
%declare _OR _AND
%ignore /[\s,،]+/
"""
_QUOTES = frozenset('"«»“”„')
_OPERATORS = {"OR": "_OR", "أو": "_OR", "او": "_OR", "AND": "_AND", "NOT": "_NOT"}
# These are also ordinary words, so they are operators only between two operands.
_CONJUNCTIONS = {"or": "_OR", "and": "_AND", "و": "_AND"}
_ENDS_OPERAND = ("WORD", "PHRASE", "_CLOSE")
_BEGINS_OPERAND = ("WORD", "PHRASE", "_OPEN", "_NOT")


class _Builder(Transformer[Token, Query]):
    def start(self, parts: list[Query]) -> Query:
        return AnyOf(tuple(parts))

    def all_of(self, parts: list[Query]) -> Query:
        return AllOf(tuple(parts))

    def negation(self, parts: list[Query]) -> Query:
        return Not(*parts)

    def word(self, tokens: list[Token]) -> Query:
        return Words(tokens[0].value)

    def phrase(self, tokens: list[Token]) -> Query:
        return Words(tokens[0][1:-1].strip(), quoted=True)


_PARSER = Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


def parse(text: str) -> Query:
    tokens = _with_compounds(_with_operators(list(_meaningful(text))))
    try:
        return _parsed(tokens, text)
    except QueryError:
        # Many words and no operator are a pasted headline, whose punctuation need not pair up.
        texts = [token for token in tokens if token.type in ("WORD", "PHRASE")]
        has_operator = any(token.type in _OPERATORS.values() for token in tokens)
        if has_operator or len(normalise(text).split()) < FEWEST_HEADLINE_WORDS:
            raise
        return _parsed(texts, text)


def _meaningful(text: str) -> Iterator[Token]:
    """The tokens, less stray punctuation."""
    for token in _PARSER.lex(text):
        if token in _QUOTES:
            yield token.update(type="QUOTE")
        elif token.type not in ("WORD", "PHRASE") or normalise(token):
            yield token


def _with_operators(tokens: Sequence[Token]) -> list[Token]:
    read: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        written = strip_marks(token)
        kind = _OPERATORS.get(written, token.type)
        after_operand = read and read[-1].type in _ENDS_OPERAND
        if after_operand and following and following.type in _BEGINS_OPERAND:
            kind = _CONJUNCTIONS.get(written.lower(), kind)
        read.append(token.update(type=kind))
    return read


def _with_compounds(tokens: Sequence[Token]) -> list[Token]:
    """The two words of a name such as عبد الله become one operand."""
    read: list[Token] = []
    for token in tokens:
        two_words = read and read[-1].type == token.type == "WORD"
        if two_words and is_compound(normalise(read[-1]), normalise(token)):
            read[-1] = read[-1].update(value=f"{read[-1]} {token}")
        else:
            read.append(token)
    return read


def _parsed(tokens: Sequence[Token], text: str) -> Query:
    if not any(token.type in ("WORD", "PHRASE") for token in tokens):
        raise QueryError(Fault.NO_WORD, text)
    parser, opened = _PARSER.parse_interactive(), list[Token]()

    def refusal(fault: Fault, token: Token) -> QueryError:
        return QueryError(fault, text, token.start_pos or 0, MAX_DEPTH)

    for token in tokens:
        if token.type == "QUOTE":
            raise refusal(Fault.OPEN_QUOTE, token)
        if token.type == "_CLOSE" and not opened:
            raise refusal(Fault.STRAY_BRACKET, token)
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise refusal(Fault.NOTHING_BEFORE, token) from None
        # `opened` holds the brackets and NOTs whose operands have not yet ended.
        if token.type in ("_OPEN", "_NOT"):
            opened.append(token)
        if token.type == "_CLOSE":
            opened.pop()
        while token.type in _ENDS_OPERAND and opened and opened[-1].type == "_NOT":
            opened.pop()
        if len(opened) > MAX_DEPTH:
            raise refusal(Fault.TOO_DEEP, token)
    if tokens[-1].type in _OPERATORS.values():
        raise refusal(Fault.NOTHING_AFTER, tokens[-1])
    if opened:
        raise refusal(Fault.OPEN_BRACKET, opened[-1])
    query: Query = parser.feed_token(Token("$END", ""))
    return query
