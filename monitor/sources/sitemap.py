"""Google News sitemaps."""

from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from monitor.sources.fields import RawEntry


def read_sitemap(xml: str) -> list[RawEntry]:
    """The entries up to the first place where the XML is broken."""
    builder, entries = TreeBuilder(), []

    def end(name: str) -> None:
        element = builder.end(name)
        if name == "url":
            entries.append(_entry(element))
            element.clear()

    # Prefixes stay unresolved, because outlets forget or misspell the news namespace.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, end
    parser.CharacterDataHandler = builder.data
    with suppress(expat.ExpatError):
        parser.Parse(xml, True)
    return entries


def _entry(url: Element) -> RawEntry:
    news = next((child for child in url if child.tag.rpartition(":")[2] == "news"), url)
    prefix = "news:" if news is url else news.tag.removesuffix("news")
    return RawEntry(
        title=_text(news, f"{prefix}title"),
        link=_text(url, "loc"),
        dates=(_text(news, f"{prefix}publication_date"),),
        keywords=_text(news, f"{prefix}keywords"),
    )


def _text(parent: Element, name: str) -> str:
    return next(("".join(child.itertext()).strip() for child in parent if child.tag == name), "")
