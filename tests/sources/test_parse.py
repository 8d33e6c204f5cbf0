from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.core.errors import FeedError
from monitor.core.item import Item
from monitor.sources.document import MAX_ITEMS
from monitor.sources.parse import parse_feed
from monitor.text.clean import clean_title

TITLE = "افتتاح حديقة عامة في وسط المدينة"
NOON = datetime(2026, 10, 13, 9, tzinfo=UTC)


def parse(body, **options):
    body = body.encode() if isinstance(body, str) else body
    url = "https://user:secret@news.example/feeds/main.xml"
    return parse_feed(body, url=url, zone=ZoneInfo("Asia/Riyadh"), **options)


def rss(*items):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>الساحل</title>{entries}</channel></rss>'


def titled(extra=""):
    return f"<title>{TITLE}</title>{extra}"


def titles(feed):
    return [clean_title(item.raw_title, ["الرياض"]) for item in feed.items]


FORMATS = {
    "rss": rss(
        "<media:title>صورة</media:title><image><title>شعار</title><link>/logo</link></image>"
        + titled("<link>/a?x=1&copy=2</link><guid isPermaLink='false'>g</guid>")
        + "<content:encoded><![CDATA[</item><item><title>نص</title>]]></content:encoded>"
        "<description><![CDATA[<p>ملخص</p>]]></description><category>محلي</category>"
        "<pubDate>Tue, 13 Oct 2026 12:00:00 +0300</pubDate>"
    ),
    "rdf": f"""<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>الساحل</title>
        <items><rdf:Seq/></items></channel><item rdf:about="g">{titled()}
        <link>https://news.example/a?x=1&amp;copy=2</link><description>ملخص</description>
        <dc:subject>محلي</dc:subject><dc:date>2026-10-13T09:00:00Z</dc:date></item></rdf:RDF>""",
    "atom": f"""<feed xml:base="https://news.example/"><title>الساحل</title><entry>
        <source><title>غيرها</title></source><id>g</id>
        <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{TITLE}</div></title>
        <link rel="enclosure" href="/a.mp3"/><link href="a?x=1&amp;copy=2"/>
        <link rel="replies" href="/c"/><summary>ملخص</summary><category term="محلي"/>
        <updated>2026-10-14T09:00:00Z</updated><published>2026-10-13T09:00:00Z</published>
        </entry></feed>""",
}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_the_same_item(kind):
    feed = parse(FORMATS[kind])
    (item,) = feed.items
    link = "https://news.example/a?x=1&copy=2"
    assert item == Item(item.raw_title, link, "g", NOON, summary="ملخص", tags=("محلي",))
    assert (feed.title, titles(feed)) == ("الساحل", [TITLE])


def test_a_news_sitemap_gives_the_articles_title_not_its_pictures():
    feed = parse(f"""<urlset><url><loc>https://news.example/a</loc><image:image>
        <image:loc>https://news.example/a.jpg</image:loc><image:title>صورة</image:title></image:image>
        <n:news><n:publication><n:name>الساحل</n:name></n:publication><n:title>{TITLE}</n:title>
        <n:publication_date>2026-10-13T09:00Z</n:publication_date>
        <n:keywords>محلي، بيئة</n:keywords></n:news></url></urlset>""")
    assert feed.items == [Item(TITLE, "https://news.example/a", None, NOON, tags=("محلي", "بيئة"))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1256", "iso-8859-6"])
def test_every_arabic_encoding_is_read(encoding):
    body = f'<?xml version="1.0" encoding="{encoding}"?>{rss(titled())}'.encode(encoding)
    assert titles(parse(body)) == [TITLE]


@pytest.mark.parametrize(
    "broken",
    [
        "<description>نص<br>بلا إغلاق <img src=a.jpg></description>",
        "<description>نص بلا إغلاق",
        "<br><image><title>صورة</title></image></p></p>",
        "<description>5 < 7 & 7 > 5 &nbsp; &bogus; \x00\x1b</description>",
        '<enclosure url="https://news.example/a?b&c">',
        "<undeclared:tag>x</undeclared:tag></stray>",
    ],
)
def test_broken_xml_in_one_field_spoils_nothing_else(broken):
    entry = titled("<link>https://news.example/a</link>")
    feed = parse("\n<b>Warning</b>: PHP\n" + rss(broken + entry, entry))
    assert [(item.raw_title, item.url) for item in feed.items] == [
        (TITLE, "https://news.example/a")
    ] * 2


def test_an_item_cut_off_by_the_end_of_the_body_is_left_for_the_next_poll():
    body = rss(titled(), titled("<link>https://news.example/long</link>"))
    assert len(parse(body[: body.index("long")]).digests) == 1


def test_entries_seen_before_are_skipped_and_edited_ones_are_not():
    first = parse(rss("<title>الأول</title>", "<title>الثاني</title>"))
    again = parse(rss("<title>الثاني!</title>", "<title>الأول</title>"), skip=first.digests)
    assert (titles(again), again.skipped, len(again.digests)) == (["الثاني!"], 1, 2)


@pytest.mark.parametrize(
    ("title", "cause"),
    [("ب" * 100_000, "longer"), ("", "missing"), (TITLE.encode().decode("cp1256"), "garbled")],
    ids=["long", "missing", "garbled"],
)
def test_an_unusable_title_loses_only_its_own_item(title, cause):
    feed = parse(rss(f"<title>{title}</title>", titled()))
    assert titles(feed) == [TITLE]
    assert cause in feed.refused[0]
    with pytest.raises(FeedError, match=cause):
        parse(rss(f"<title>{title}</title>"))


@pytest.mark.parametrize(
    ("markup", "url"),
    [
        ("<link>javascript:alert(1)</link>", None),
        ("<link>http://[broken</link>", None),
        ("<link>&lt;![CDATA[https://news.example/7]]&gt;</link>", "https://news.example/7"),
        ("<guid>id-7</guid>", None),
        ("<guid>https://news.example/7</guid>", "https://news.example/7"),
        ("<link>7.html</link>", "https://news.example/feeds/7.html"),
        ("<link>\n //cdn.example/7 \n</link>", "https://cdn.example/7"),
    ],
)
def test_links_are_absolute_web_addresses_without_the_feeds_password(markup, url):
    assert parse(rss(titled(markup))).items[0].url == url


def dated(*dates):
    return rss(*(titled(f"<pubDate>{date}</pubDate>") for date in dates))


def test_an_unreadable_date_leaves_the_item_undated():
    assert parse(dated("قبل قليل")).items[0].published is None


def test_day_and_month_are_settled_by_any_entry_even_a_skipped_one():
    seen = parse(dated("09/30/2026 12:00")).digests
    feed = parse(dated("10/01/2026 12:00", "09/30/2026 12:00"), skip=seen)
    assert feed.items[0].published.month == 10


def test_day_and_month_are_otherwise_settled_by_nearness_to_now():
    assert parse(dated("10/12/2026 12:00")).items[0].published is None
    assert parse(dated("10/12/2026 12:00"), now=NOON).items[0].published.month == 10
    assert parse(dated("12/10/2026 12:00"), now=NOON).items[0].published.month == 10


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "empty"),
        ('{"items": []}', "not RSS"),
        ("/etc/hostname", "not RSS"),
        ("<!doctype html><html><!-- <rdf:RDF></rdf:RDF> --></html>", "web page"),
        ("<sitemapindex><sitemap/></sitemapindex>", "list of sitemaps"),
        (rss(*[titled()] * (MAX_ITEMS + 1)), "more than 5,000 items"),
        ('<!DOCTYPE r [<!ENTITY a "xx"><!ENTITY b "&a;&a;">]>' + rss(titled()), "entities"),
        ('<!DOCTYPE r [<!ENTITY a SYSTEM "other.xml">]>' + rss(titled()), "entities"),
    ],
    ids=range(8),
)
def test_what_is_no_feed_or_is_past_a_limit_is_refused_with_its_cause(body, cause):
    with pytest.raises(FeedError, match=cause):
        parse(body)


def test_a_feed_with_no_items_is_not_a_failure():
    assert parse(rss()).items == []


PIECES = ["<item>", "</item>", "<title>", "</title>", "<link>", "</link>", "<link href='", "'/>"]
PIECES += ["<![CDATA[", "]]>", "<!--", "&#0;", "&#xD83D;", "&#9999999;", "خبر", *"<>&\x00\x0b\r"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_markup_crashes_the_parser_or_yields_unstorable_text(junk):
    feed = parse(rss(titled(), f"<title>خبر {junk}</title><guid>{junk}</guid><link>{junk}</link>"))
    assert feed.items[0].raw_title == TITLE
    for item in feed.items:
        assert b"\x00" not in f"{item.raw_title}{item.guid}{item.url}".encode()


def test_an_aggregators_source_is_a_name_to_clean_off():
    feed = parse(rss(f"<title>{TITLE} - نبض الجبل</title><source url='x'>نبض الجبل</source>"))
    assert clean_title(feed.items[0].raw_title, feed.outlet_names) == TITLE


@pytest.mark.parametrize("broken", ["", "<br>"])
@pytest.mark.parametrize("guid", ["7", "a?b=1&c=2", "https://news.example/a/../7#"])
def test_a_base_resolves_links_and_leaves_guids_as_written(guid, broken):
    based = f'<link xml:base="local/">1</link><guid>{guid.replace("&", "&amp;")}</guid>{broken}'
    body = rss(titled(based), titled("<link>2</link>"))
    first, second = parse(body.replace("<channel", '<channel xml:base="/news/"')).items
    assert (first.url, first.guid) == ("https://news.example/news/local/1", guid)
    assert second.url == "https://news.example/news/2"


def test_an_atom_entry_may_have_xhtml_translations_and_only_content():
    feed = parse(f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:h="http://www.w3.org/1999/xhtml">
        <entry><title type="xhtml"><h:div><h:b>{TITLE}</h:b></h:div></title>
        <link hreflang="en" href="/en"/><link hreflang="ar" href="/ar"/>
        <link hreflang="fr" href="/fr"/>
        <content type="html">&lt;p>ملخص</content><modified>2026-10-13T09:00:00Z</modified>
        </entry></feed>""")
    (item,) = feed.items
    assert titles(feed) == [TITLE]
    assert (item.url, item.summary, item.published) == ("https://news.example/ar", "ملخص", NOON)


@pytest.mark.parametrize("weekday", ["Di,", "mié.,", "mar.,", "الثلاثا،", "Salı", "سه‌شنبه"])
def test_a_weekday_may_be_in_any_language(weekday):
    assert parse(dated(f"{weekday} 13 Oct 2026 12:00:00 +0300")).items[0].published == NOON
