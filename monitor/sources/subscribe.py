"""Adding feeds to a config file, keeping its comments and layout."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import tomlkit
from tomlkit.items import Array

from monitor.config import load_config
from monitor.files.output import replacing
from monitor.net.links import without_credentials
from monitor.sources.opml import Subscription
from monitor.text.decode import decode


def add_feeds(config_file: Path, feeds: Iterable[Subscription]) -> list[Subscription]:
    """Add the feeds that the config lacks, and return them. A failure leaves the file as it was."""
    present = {without_credentials(feed.url) for feed in load_config(config_file).feeds}
    new = [feed for feed in feeds if without_credentials(feed.url) not in present]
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
