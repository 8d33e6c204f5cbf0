"""Lists of feeds in OPML, the format that feed readers exchange."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree.ElementTree import (
    Element,
    ParseError,
    SubElement,
    indent,
    register_namespace,
    tostring,
)

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from monitor.core.errors import InputError
from monitor.core.feed import Feed
from monitor.core.outlet import MAX_NAME_CHARACTERS
from monitor.net.links import is_web_address, without_credentials
from monitor.sources.mending import ESCAPES, substitute
from monitor.text.clean import plain_text
from monitor.text.decode import decode

MAX_OPML_BYTES = 5 * 2**20

# Other programs ignore attributes in a namespace that they do not know.
_OURS = "{urn:news-monitor}"
_FEED_SCHEME = re.compile("^feed:(?:http(s?):)?//")


@dataclass(frozen=True, slots=True)
class Subscription:
    """A `[[feeds]]` table of the config."""

    outlet: str
    url: str
    section: str | None = None
    timezone: str | None = None


def read_opml(path: Path) -> list[Subscription]:
    """Every feed listed, at any depth of folders, once."""
    with path.open("rb") as file:
        data = file.read(MAX_OPML_BYTES + 1)
    try:
        return _subscriptions(data)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _subscriptions(data: bytes) -> list[Subscription]:
    if len(data) > MAX_OPML_BYTES:
        raise InputError(f"it is larger than {MAX_OPML_BYTES // 2**20} MiB")
    try:
        root = fromstring(substitute(decode(data), ESCAPES).strip())
    except (ParseError, DefusedXmlException) as error:
        raise InputError(f"it is not OPML: {error}") from error
    found: dict[str, Subscription] = {}
    for element in root.iter():
        attributes = {name.lower(): value.strip() for name, value in element.attrib.items()}
        if url := attributes.get("xmlurl"):
            feed = _subscription(_FEED_SCHEME.sub(r"http\1://", url), attributes)
            found.setdefault(feed.url, feed)
    if not found:
        raise InputError("it lists no feeds (no outline has an xmlUrl)")
    return list(found.values())


def _subscription(url: str, attributes: dict[str, str]) -> Subscription:
    outlet, section, timezone, text, title = (
        plain_text(attributes.get(name, ""))[:MAX_NAME_CHARACTERS]
        for name in (f"{_OURS}outlet", f"{_OURS}section", f"{_OURS}timezone", "text", "title")
    )
    if not is_web_address(url):
        raise InputError(f"the feed {text or title!r} has no http or https address")
    name = outlet or text or title or str(urlsplit(url).hostname)
    return Subscription(name, url, section or None, timezone or None)


def write_opml(feeds: Iterable[Feed]) -> str:
    """A folder for each outlet. User names and passwords are left out."""
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "news-monitor feeds"
    body = SubElement(root, "body")
    for outlet, its_feeds in groupby(feeds, lambda feed: feed.outlet):
        folder = SubElement(body, "outline", text=outlet)
        for feed in its_feeds:
            ours = {"outlet": outlet, "section": feed.section, "timezone": feed.timezone}
            SubElement(
                folder,
                "outline",
                {"type": "rss", "text": " - ".join(filter(None, (outlet, feed.section)))}
                | {"xmlUrl": without_credentials(feed.url)}
                | {_OURS + name: str(value) for name, value in ours.items() if value},
            )
    indent(root)
    register_namespace("monitor", _OURS.strip("{}"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
