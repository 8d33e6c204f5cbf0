"""Finding a site's feed from any address of the site."""

import warnings
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit
from urllib.robotparser import RobotFileParser
from zoneinfo import ZoneInfo

from bs4 import BeautifulSoup, UnusualUsageWarning
from bs4.filter import SoupStrainer

from monitor.core.errors import FeedError, NotAFeedError
from monitor.core.feed import shown_address
from monitor.net.links import is_web_address, web_link
from monitor.sources.fetch import Fetched, Fetcher
from monitor.sources.parse import ParsedFeed, parse_feed
from monitor.sources.sitemap import listed_sitemaps
from monitor.text.decode import decode_xml

MAX_LEADS = 5
"""How many addresses are tried from one page, robots.txt or sitemap index."""
MAX_REQUESTS = 20
MAX_LISTING_BYTES = 2 * 2**20
"""How much of a page, robots.txt or sitemap index is read."""

_FEED_TYPES = {f"application/{kind}xml" for kind in ("rss+", "atom+", "rdf+", "")} | {"text/xml"}


@dataclass(frozen=True, slots=True)
class DiscoveredFeed:
    url: str
    final_url: str
    """Where `url` redirects to."""
    feed: ParsedFeed


async def find_feed(fetcher: Fetcher, url: str, zone: ZoneInfo) -> DiscoveredFeed:
    """The feed at the address, else one that its page advertises, else the site's news sitemap.

    Raises FeedError.
    """
    page = await _fetch(fetcher, url)
    try:
        return _found(url, page, zone)
    except NotAFeedError:
        search = _Search(fetcher, zone)
    found = await search.follow(_advertised(page) or _sitemaps_in(page), page)
    if not found and (robots := await search.get(urljoin(page.url, "/robots.txt"), page)):
        found = await search.follow(_named_in_robots(robots), robots)
    if found:
        return found
    raise FeedError(
        "found no feed or news sitemap on this site. RSSHub and RSS-Bridge can make a feed from"
        " a site's pages; add the address that they give you."
        + "".join(f"\n  {address}: {cause}" for address, cause in search.failures.items())
    )


@dataclass
class _Search:
    fetcher: Fetcher
    zone: ZoneInfo
    tried: set[str] = field(default_factory=set)
    failures: dict[str, str] = field(default_factory=dict)

    async def follow(self, leads: list[str], named_by: Fetched) -> DiscoveredFeed | None:
        """The first lead that is a feed with headlines, or is an index that leads to one."""
        for url in leads[:MAX_LEADS]:
            if not (answer := await self.get(url, named_by)):
                continue
            try:
                if (found := _found(url, answer, self.zone)).feed.items:
                    return found
                self.failures[shown_address(url)] = "it has no headlines"
            except FeedError as error:
                if not (listed := _sitemaps_in(answer)):
                    self.failures[shown_address(url)] = str(error)
                elif deeper := await self.follow(listed, answer):
                    return deeper
        return None

    async def get(self, url: str, named_by: Fetched) -> Fetched | None:
        if url in self.tried or len(self.tried) >= MAX_REQUESTS:
            return None
        self.tried.add(url)
        try:
            return await _fetch(self.fetcher, url, named_by.url)
        except FeedError as error:
            self.failures[shown_address(url)] = str(error)
            return None


async def _fetch(fetcher: Fetcher, url: str, named_by: str | None = None) -> Fetched:
    answer = await fetcher.fetch(url, named_by=named_by)
    assert answer, "only a conditional request can have no body"
    return answer


def _found(url: str, answer: Fetched, zone: ZoneInfo) -> DiscoveredFeed:
    feed = parse_feed(answer.body, url=answer.url, content_type=answer.content_type, zone=zone)
    return DiscoveredFeed(url, answer.url, feed)


def _advertised(page: Fetched) -> list[str]:
    """The feeds that a page names, Arabic ones first, less those of readers' comments."""
    # Beautiful Soup warns when a page looks like XML or like a file's name.
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        head = BeautifulSoup(_text(page), "html.parser", parse_only=SoupStrainer(["link", "base"]))
    base = head.select_one("base[href]")
    base_url = (base and web_link(str(base["href"]), page.url)) or page.url
    links = [
        link
        for link in head.select("link[href][rel~=alternate i], link[href][rel~=feed i]")
        if str(link.get("type")).partition(";")[0].strip().lower() in _FEED_TYPES
        and not any(word in str(link).lower() for word in ("comments", "تعليقات"))
    ]
    links.sort(key=lambda link: not str(link.get("hreflang", "ar")).startswith("ar"))
    return _absolute([str(link["href"]) for link in links], base_url)


def _named_in_robots(robots: Fetched) -> list[str]:
    rules = RobotFileParser()
    # The parser raises on some rules that are not valid, and only these lines are needed.
    rules.parse(line for line in _text(robots).splitlines() if "sitemap:" in line.lower())
    return _news_first(_absolute(rules.site_maps() or [], robots.url))


def _sitemaps_in(index: Fetched) -> list[str]:
    return _news_first(_absolute(listed_sitemaps(_text(index)), index.url))


def _news_first(urls: list[str]) -> list[str]:
    """News sitemaps first, the shortest leading, because those of past months add a date."""
    paths = {url: "?".join(urlsplit(url)[2:4]).lower() for url in urls}
    return sorted(urls, key=lambda url: ("news" not in paths[url], len(paths[url])))


def _absolute(links: list[str], base: str) -> list[str]:
    urls = (web_link(link, base) for link in links)
    return list(dict.fromkeys(url for url in urls if url and is_web_address(url)))


def _text(answer: Fetched) -> str:
    return decode_xml(answer.body[:MAX_LISTING_BYTES], answer.content_type)
