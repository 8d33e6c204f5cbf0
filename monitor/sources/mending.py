"""The slips that stop an XML parser, or make it lose or mix up entries without saying so."""

import html
import re
from collections import Counter

from monitor.text.clean import unescape

PREFIX = r"(?:[\w.-]++:)"
# These stand in for sections while the markup is mended. XML text cannot hold them.
CDATA_MARK, UNCLOSED_MARK = "\x00", "\x01"

_NOT_XML = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RISKY_REFERENCES = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,31};(?:&#\w{1,8};)*+)?")
_BARE_BRACKET = re.compile("<(?!/?[A-Za-z_]|[?!])")
_TAG = re.compile(r"""<(/?)([\w:.-]++)(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+(>?)""")
# A section that reaches the start of another of its kind, or the end of the text, was left open.
_CDATA_TEXT = r"<!\[CDATA\[(?:[^<\]]++|\](?!\]>)|<(?!!\[CDATA\[))*+"
_IN_A_SCRIPT_COMMENT = "(?:(?<=[/*])|(?<=[/*] ))"
_SECTION = re.compile(
    rf"(?P<cdata>{_CDATA_TEXT}(?:{_IN_A_SCRIPT_COMMENT}{_CDATA_TEXT}){{0,20}}+\]\]>)"
    r"|<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->"
    r"|<!\[CDATA\[(?=\s*<!\[CDATA\[)"  # Some outlets wrap a field twice.
    r"|(?P<unclosed><!\[CDATA\[(?P<text>[^<]*)|<!--[^<]*)"
)


def xml_characters(text: str) -> str:
    """The text less the characters that XML forbids, some of which a database refuses too."""
    return _NOT_XML.sub("", text).replace("\x0b", " ").replace("\x0c", " ")


def hide_sections(text: str) -> tuple[str, list[str]]:
    """The text without comments and with a mark for each CDATA section, and those sections."""
    sections = []

    def hide(match: re.Match[str]) -> str:
        if match["cdata"]:
            sections.append(match["cdata"])
            return CDATA_MARK
        return UNCLOSED_MARK + (match["text"] or "").rstrip("]>") if match["unclosed"] else ""

    return _SECTION.sub(hide, text), sections


def mend_references(markup: str) -> str:
    """Escape each bare & and <, and spell out the references that XML does not know."""
    markup = _RISKY_REFERENCES.sub(
        lambda references: html.escape(xml_characters(unescape(references[0]))), markup
    )
    return _BARE_BRACKET.sub("&lt;", markup)


def mend_tags(markup: str, entry_name: str) -> str:
    """Turn each tag that lacks its partner into text, unless it starts an entry or is a link."""
    stack: list[tuple[str, int]] = []
    depths: Counter[str] = Counter()
    unpaired = set()
    for tag in _TAG.finditer(markup):
        is_end, name, is_whole = tag[1], tag[2].lower(), tag[3]
        if not is_whole or (is_end and not depths[name]):
            unpaired.add(tag.start())
        elif is_end:
            opened = None
            while opened != name:
                opened, start = stack.pop()
                depths[opened] -= 1
                if opened not in (name, entry_name):
                    unpaired.add(start)
        elif not tag[0].endswith("/>"):
            stack.append((name, tag.start()))
            depths[name] += 1

    def mend(tag: re.Match[str]) -> str:
        if tag.start() not in unpaired:
            return tag[0]
        return f"{tag[0][:-1]}/>" if tag[0].startswith("<link ") else f"&lt;{tag[0][1:]}"

    return _TAG.sub(mend, markup) if unpaired else markup
