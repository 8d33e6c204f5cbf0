"""Block Kit pieces. Text that passes through these cannot ping anyone or forge a link."""

from collections.abc import Iterable
from html import escape as escape_html
from typing import Any
from urllib.parse import quote

from monitor.net.links import is_web_address

HEADER_LIMIT = 150
TEXT_LIMIT = 3_000
FIELD_LIMIT = 2_000
LABEL_LIMIT = 300
URL_LIMIT = 1_200

Block = dict[str, Any]

# Slack has no escape for its formatting signs, so look-alikes stand in for them.
_INERT = str.maketrans({"*": "∗", "`": "ˋ", "~": "∼", "\n": " "})


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def escape(text: str) -> str:
    return escape_html(text.translate(_INERT), quote=False)


def link(url: str | None, label: str) -> str:
    """A label in mrkdwn, linked if the address is a web address of usable length."""
    text = escape(shorten(label, LABEL_LIMIT))
    if not url or not is_web_address(url):
        return text
    target = escape_html(quote(url, safe="%/:?=&#+,;@!$'()[]"), quote=False)
    return f"<{target}|{text}>" if len(target) <= URL_LIMIT else text


def mrkdwn(markup: str, limit: int = TEXT_LIMIT) -> Block:
    # Without `verbatim`, Slack makes a ping of a bare @here and a link of a bare address.
    return {"type": "mrkdwn", "text": shorten(markup, limit), "verbatim": True}


def header(text: str) -> Block:
    plain = {"type": "plain_text", "text": shorten(text, HEADER_LIMIT), "emoji": False}
    return {"type": "header", "text": plain}


def section(markup: str) -> Block:
    return {"type": "section", "text": mrkdwn(markup)}


def fields(markups: Iterable[str]) -> Block:
    return {"type": "section", "fields": [mrkdwn(markup, FIELD_LIMIT) for markup in markups]}


def context(markup: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(markup)]}


def message(summary: str, blocks: list[Block]) -> dict[str, Any]:
    """`summary` shows in notifications, where Slack parses it: keep feeds' text out of it."""
    return {"text": escape(summary), "blocks": blocks, "unfurl_links": False, "unfurl_media": False}
