"""Causes are translated by their English text, so the source and the catalogue must agree."""

import ast
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import monitor
from monitor.config.base import require_known
from monitor.core.errors import InputError
from monitor.wording.causes import translatable
from monitor.wording.i18n import LOCALE

FAILURES = {"FeedError", "NotAFeedError", "DeliveryError", "Failure"}
BLANK = "7"


@pytest.fixture(scope="module")
def modules():
    return [ast.parse(path.read_bytes()) for path in Path(monitor.__file__).parent.rglob("*.py")]


def texts_of(node, named):
    """What an expression can say. `named` holds the values that are assigned to each name."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.Name(name):
            return [text for value in named.get(name, []) for text in texts_of(value, {})]
        case ast.FormattedValue(ast.Name(name) as value) if name.isupper():
            return texts_of(value, named)
        case ast.JoinedStr(parts):
            return ["".join((texts_of(part, named) or [BLANK])[0] for part in parts)]
        case ast.IfExp(_, one, other):
            return texts_of(one, named) + texts_of(other, named)
        case ast.Call(ast.Attribute(text, "strip")):
            return texts_of(text, named)
    return []


def assignments(module):
    named = {}
    for node in ast.walk(module):
        match node:
            case ast.Assign([ast.Name(name)], value):
                named.setdefault(name, []).append(value)
    return named


@pytest.fixture(scope="module")
def raised(modules):
    texts = set()
    for module in modules:
        named = assignments(module)
        for node in ast.walk(module):
            match node:
                case ast.Call(ast.Name(name), [cause, *_]) if name in FAILURES:
                    texts.update(texts_of(cause, named))
    return texts


def test_every_cause_of_a_failed_feed_or_message_has_arabic(raised):
    assert {"its URL is not set", "the mail server answered 7"} <= raised
    assert [text for text in raised if not translatable(text, "ar")] == []


def test_every_translated_cause_is_still_in_the_source(modules, raised):
    written = {
        text for module in modules for node in ast.walk(module) for text in texts_of(node, {})
    }
    written.update(unknown_names(modules))
    in_use = {found[0] for text in written | raised if (found := translatable(text, "ar"))}
    with (LOCALE / "ar" / "causes.po").open("rb") as file:
        arabic = {message.id: message.string for message in read_po(file) if message.id}
    assert arabic.keys() - in_use == set()
    for english, translated in arabic.items():
        assert translated and blanks(english) == blanks(translated), english


def unknown_names(modules):
    """One sentence in the source serves every kind of name, and each kind has its own Arabic."""
    for module in modules:
        for node in ast.walk(module):
            match node:
                case ast.Call(ast.Name("require_known"), [ast.Constant(kind), *_]):
                    with pytest.raises(InputError) as refusal:
                        require_known(kind, "a", ["b"])
                    yield str(refusal.value)


def blanks(message):
    return {name for _, name, _, _ in Formatter().parse(message) if name}
