"""Slack's incoming webhooks. No text in a message can ping anyone or forge a link."""

from collections.abc import Iterator
from html import escape as escape_html
from typing import Any
from urllib.parse import quote

from monitor.config import Webhook
from monitor.net.links import is_web_address
from monitor.notify.markup import inert
from monitor.notify.parcel import Parcel
from monitor.notify.webhook import post
from monitor.wording.message import Fact, LinkedHeadline, Message, shorten

HEADER_LIMIT = 150
TEXT_LIMIT = 3_000
FIELD_LIMIT = 2_000
LABEL_LIMIT = 300
URL_LIMIT = 1_200
MOST_FIELDS = 10
MOST_HEADLINES = 10

Block = dict[str, Any]

# Slack, and the services that copy its webhooks, answer one of these when they take a message.
_ACCEPTED = ("ok", "", "1")


async def send(webhook: Webhook, parcel: Parcel) -> None:
    body = body_of(parcel.message())
    await post(parcel.client, webhook, body, accepts=lambda answer: answer.lower() in _ACCEPTED)


def body_of(message: Message) -> dict[str, Any]:
    """The `text` repeats the blocks, which notifications and Mattermost do not show."""
    lines = [
        _escape(message.first_line),
        _escape(message.lead),
        _notes(message),
        *(_headline(headline, " · ") for headline in message.headlines[:MOST_HEADLINES]),
        *(f"{_escape(f.name)}: {_escape(' · '.join(f.lines))}" for f in _facts(message)),
        _footer(message),
    ]
    return {
        "text": "\n".join(filter(None, lines)),
        "blocks": list(_blocks(message)),
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _blocks(message: Message) -> Iterator[Block]:
    # A heading may be a feed's title, and a header block would show an escaped "<" as "&lt;".
    heading = shorten(message.heading.replace("<", "‹").replace(">", "›"), HEADER_LIMIT)
    yield {"type": "header", "text": {"type": "plain_text", "text": heading, "emoji": False}}
    if message.lead:
        yield {"type": "section", "text": _mrkdwn(_escape(message.lead))}
    if message.notes:
        yield {"type": "context", "elements": [_mrkdwn(_notes(message))]}
    # Each headline gets a block, because five links with Arabic paths would not fit in one.
    for headline in message.headlines[:MOST_HEADLINES]:
        yield {"type": "section", "text": _mrkdwn(_headline(headline, "\n"))}
    if facts := _facts(message):
        fields = ("\n".join([f"*{_escape(f.name)}*", *map(_escape, f.lines)]) for f in facts)
        yield {"type": "section", "fields": [_mrkdwn(field, FIELD_LIMIT) for field in fields]}
    if message.footer:
        yield {"type": "context", "elements": [_mrkdwn(_footer(message))]}


def _notes(message: Message) -> str:
    return "\n".join(f"⚠️ {_escape(note)}" for note in message.notes)


def _headline(headline: LinkedHeadline, separator: str) -> str:
    about = _escape(shorten(headline.about, LABEL_LIMIT // 2))
    return separator.join(filter(None, [_link(headline.title, headline.url), about]))


def _facts(message: Message) -> list[Fact]:
    return [fact for fact in message.facts if fact.lines][:MOST_FIELDS]


def _footer(message: Message) -> str:
    return " · ".join(_link(link.text, link.url) for link in message.footer)


def _link(label: str, url: str | None) -> str:
    """A label, linked if the address is a web address of usable length."""
    text = _escape(shorten(label, LABEL_LIMIT))
    if not url or not is_web_address(url):
        return text
    # Mattermost rewrites the link as Markdown, where a bracket would end it.
    target = escape_html(quote(url, safe="%/:?=&#+,;@!$'"), quote=False)
    return f"<{target}|{text}>" if len(target) <= URL_LIMIT else text


def _mrkdwn(markup: str, limit: int = TEXT_LIMIT) -> Block:
    # Without `verbatim`, Slack makes a link of a bare address.
    return {"type": "mrkdwn", "text": shorten(markup, limit), "verbatim": True}


def _escape(text: str) -> str:
    return escape_html(inert(text), quote=False)
