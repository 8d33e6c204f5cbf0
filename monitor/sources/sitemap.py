"""Google News sitemaps, and the indexes that list sitemaps."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from monitor.sources.document import Document
from monitor.sources.fields import RawEntry
from monitor.sources.mending import TAG_REPAIRS, TEXT_REPAIRS, enclosed, substitute

T = TypeVar("T")


def read_sitemap(document: Document) -> list[RawEntry]:
    # The parser stops at broken XML, so it then starts afresh at each entry.
    parts = [document.xml] if document.is_well_formed else re.split(r"(?=<url[\s>])", document.xml)
    return [entry for part in parts for entry in _read_each("url", _entry, part)]


def listed_sitemaps(index: str) -> list[str]:
    xml = substitute(enclosed(index), [*TEXT_REPAIRS, *TAG_REPAIRS])
    return _read_each("sitemap", lambda sitemap: _text(sitemap, "loc"), xml)


def _read_each(wanted: str, read: Callable[[Element], T], xml: str) -> list[T]:
    """What the elements of one name hold, up to the first place where the XML is broken."""
    builder, found = TreeBuilder(), []

    def end(name: str) -> None:
        element = builder.end(name)
        if name == wanted:
            found.append(read(element))
            element.clear()

    # Prefixes stay unresolved, because outlets forget or misspell the news namespace.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, end
    parser.CharacterDataHandler = builder.data
    with suppress(expat.ExpatError):
        parser.Parse(xml, True)
    return found


def _entry(url: Element) -> RawEntry:
    news = next((child for child in url if child.tag.rpartition(":")[2] == "news"), url)
    prefix = "news:" if news is url else news.tag.removesuffix("news")
    return RawEntry(
        title=_text(news, f"{prefix}title"),
        link=_text(url, "loc"),
        dates=(_text(news, f"{prefix}publication_date"),),
        keywords=_text(news, f"{prefix}keywords"),
        source=next((name.text or "" for name in news.iter(f"{prefix}name")), "").strip(),
    )


def _text(parent: Element, name: str) -> str:
    return next(("".join(child.itertext()).strip() for child in parent if child.tag == name), "")
