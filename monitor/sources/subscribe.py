"""Adding feeds to a config file, keeping its comments and layout."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urldefrag, urlsplit

import tomlkit
from tomlkit.items import Array

from monitor.config import load_config
from monitor.core.feed import Feed
from monitor.core.outlet import MAX_NAME_CHARACTERS
from monitor.files.output import replacing
from monitor.net.links import without_credentials
from monitor.sources.discovery import DiscoveredFeed
from monitor.sources.opml import Subscription
from monitor.text.decode import decode

# Two feeds on one of these hosts need not belong to one outlet.
_AGGREGATORS = ("news.google.com", "feeds.feedburner.com", "rsshub.app", "rss-bridge.org")


def outlet_for(found: DiscoveredFeed, asked: str, configured: Iterable[Feed]) -> str:
    """The one configured outlet of the same site, else the feed's title, else the site's name."""
    sites = {_site(asked), _site(found.url), _site(found.final_url)}.difference(_AGGREGATORS)
    outlets = {feed.outlet for feed in configured if _site(feed.url) in sites}
    if len(outlets) == 1:
        return outlets.pop()
    return (found.feed.title or _site(asked))[:MAX_NAME_CHARACTERS]


def _site(url: str) -> str:
    return urlsplit(without_credentials(url)).netloc.lower().removeprefix("www.")


def as_fetched(url: str) -> str:
    """The part of an address that says which feed is fetched."""
    return urldefrag(without_credentials(url)).url


def add_feeds(config_file: Path, feeds: Iterable[Subscription]) -> list[Subscription]:
    """Add the feeds that the config lacks, and return them. A failure leaves the file as it was."""
    present = {as_fetched(feed.url) for feed in load_config(config_file).feeds}
    new = [feed for feed in feeds if as_fetched(feed.url) not in present]
    if not new:
        return []
    text = decode(config_file.read_bytes()).replace("\r\n", "\n")
    tables = [{key: value for key, value in asdict(feed).items() if value} for feed in new]
    document = tomlkit.parse(text)
    if isinstance(inline := document.get("feeds"), Array):
        inline.extend(tables)
        text = tomlkit.dumps(document)
    else:
        text = f"{text.rstrip()}\n\n{tomlkit.dumps({'feeds': tables})}"

    with replacing(config_file, check=load_config) as file:
        file.write(text.encode())
    return new
