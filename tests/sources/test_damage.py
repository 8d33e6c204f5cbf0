"""Each kind of fault, in each format that can have it."""

import pickle
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from monitor.core.errors import FeedError
from monitor.sources.parse import parse_feed
from monitor.text.clean import clean_title

TITLES = ["افتتاح حديقة عامة في المدينة", "أمطار غزيرة على الساحل", "تأجيل رحلات القطار السريع"]
LINKS = [f"https://news.example/{number}?a=1&lang=ar" for number in range(3)]
WHOLE = list(zip(TITLES, LINKS, strict=True))
NOON = datetime(2026, 10, 13, 9, tzinfo=UTC)
NAMESPACES = (
    'xmlns:x="urn:x" xmlns:m="http://search.yahoo.com/mrss/" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom"'
)
# For each format: the document, and an entry with room before and after its own fields.
FORMATS = {
    "rss": (
        f'<rss version="2.0" {NAMESPACES}><channel><title>الساحل</title>{{}}</channel></rss>',
        "<item>{before}<title>{title}</title><link>{link}</link>"
        "<pubDate>{date}</pubDate>{after}</item>",
    ),
    "rdf": (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns="http://purl.org/rss/1.0/" {NAMESPACES}>'
        "<channel><title>الساحل</title></channel>{}</rdf:RDF>",
        "<item>{before}<title>{title}</title><link>{link}</link>"
        "<dc:date>{date}</dc:date>{after}</item>",
    ),
    "atom": (
        f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACES}><title>الساحل</title>{{}}</feed>',
        '<entry>{before}<title>{title}</title><link href="{link}"/>'
        "<published>{date}</published>{after}</entry>",
    ),
    "sitemap": (
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
        f'xmlns:n="http://www.google.com/schemas/sitemap-news/0.9" {NAMESPACES}>{{}}</urlset>',
        "<url>{before}<loc>{link}</loc><n:news>{before}<n:title>{title}</n:title>"
        "<n:publication_date>{date}</n:publication_date></n:news>{after}</url>",
    ),
}


@pytest.fixture(params=FORMATS)
def write(request):
    """Writes a feed of three entries. The arguments change its first entry."""
    document, entry = FORMATS[request.param]

    def write(**first):
        usual = {"before": "", "after": "<x:note><![CDATA[نص]]><!-- نص --></x:note>"}
        entries = [
            usual | {"title": title, "link": link.replace("&", "&amp;"), "date": NOON.isoformat()}
            for title, link in WHOLE
        ]
        entries[0] |= first
        return document.format("".join(entry.format(**fields) for fields in entries))

    return write


def parse(body, **options):
    body = body.encode() if isinstance(body, str) else body
    return parse_feed(body, url="https://news.example/rss", zone=ZoneInfo("UTC"), **options)


def read(feed):
    return [(clean_title(item.raw_title), item.url) for item in feed.items]


def assert_whole(feed):
    assert (read(feed), feed.refused) == (WHOLE, ())
    assert {item.published for item in feed.items} == {NOON}


@pytest.mark.parametrize("prefix", ["a", "ns0", "rss", "my-feed"])
def test_entries_may_have_any_prefix(write, prefix):
    text = re.sub(r"<(/?)(\w+)(?=[ >/])", rf"<\1{prefix}:\2", write())
    assert_whole(parse(text.replace('xmlns="', f'xmlns:{prefix}="')))
    assert_whole(parse(text))


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    "foreign",
    [
        "<x:title>محليات</x:title><x:link>https://other.example/</x:link><x:loc>/other</x:loc>",
        '<x:link x:kind="a>b"/><x:title lang="ar">محليات</x:title><x:item>1</x:item>',
        "<source>غيرها</source><m:title>صورة</m:title>",
        "<dc:title>محليات</dc:title><atom:title>محليات</atom:title>",
        '<atom:link rel="alternate" href="https://other.example/"/>',
        "<unbound:title>محليات</unbound:title><unbound:link>/other</unbound:link>",
        "<atom:updated>2026-10-14T09:00:00Z</atom:updated>",
        "<!-- <item><entry><url><title>قديم</title></url></entry></item> -->",
        "<القسم>محليات</القسم>",
    ],
    ids=range(9),
)
def test_a_foreign_element_replaces_nothing(write, place, foreign):
    assert_whole(parse(write(**{place: foreign})))


@pytest.mark.parametrize(
    "wrapper",
    [
        "<!-- <html> <rss> -->{}",
        "<!doctype html><html><body><pre>{}</pre></body></html>",
        '\n<br /><b>Warning</b>: no file<?xml version="1.0"?>{}<script>1<2</script>',
        '<!DOCTYPE rss SYSTEM "never-opened.dtd" [<!ENTITY nbsp "&#160;">]>{}',
    ],
    ids=range(4),
)
def test_what_stands_around_the_feed_is_ignored(write, wrapper):
    assert_whole(parse(wrapper.format(write())))


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("أرباح AT&T و P & G", "أرباح AT&T و P & G"),
        ("مهرجان <ليالي الصيف> 5 < 7", "مهرجان <ليالي الصيف> 5 < 7"),
        ("&laquo;خبر&raquo;&nbsp;&#0;جديد\x08&#11;", "«خبر» جديد"),
        ("خبر &#55357;&#xDE00; &#xD83D; &#99999999;", "خبر 😀 &#99999999;"),
        ("<![CDATA[خبر & <b>آخر</b> <!-- ]]>", "خبر & آخر"),
        ("<![CDATA[<![CDATA[خبر]]>]]>", "خبر"),
        ("<![CDATA[خبر<script>//<![CDATA[ 1<b //]]]]><![CDATA[></script>]]>", "خبر"),
    ],
    ids=range(7),
)
def test_slips_in_escaping_lose_nothing(write, written, title):
    feed = parse(write(title=written, link=LINKS[0]))
    assert (read(feed), feed.refused) == ([(title, LINKS[0]), *WHOLE[1:]], ())


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("opening", ["<![CDATA[", "<!--"])
@pytest.mark.parametrize("closed_later", [True, False])
def test_an_unclosed_section_is_reported_and_swallows_nothing(write, place, opening, closed_later):
    text = write(**{place: f"<description>{opening}وصف مبتور</description>"})
    text = text.replace(f"<n:news><description>{opening}وصف مبتور</description>", "<n:news>")
    feed = parse(text if closed_later else text.replace("<![CDATA[نص]]><!-- نص -->", ""))
    assert read(feed) == WHOLE
    assert feed.refused == ("a CDATA section or a comment is not closed",)


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("broken", ["<description>وصف", "<title>", "<br>", "</b>", "<a b='"])
def test_a_tag_that_lacks_its_partner_spoils_nothing(write, place, broken):
    assert_whole(parse(write(**{place: broken})))


def assert_right_or_counted(text):
    try:
        feed = parse(text)
    except FeedError:
        return
    links = dict(WHOLE)
    assert all(title in links and url in (links[title], None) for title, url in read(feed))
    assert len(set(read(feed)) & set(WHOLE)) + len(feed.refused) >= len(WHOLE)


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    "broken",
    [
        "<source>",
        "<rights>",
        "<image>",
        "</title>",
        "<summary><table>",
        "<?php ",
        '<x:a b="',
        "<!x",
    ],
)
def test_other_broken_markup_mixes_up_no_entries_and_each_loss_is_counted(write, place, broken):
    assert_right_or_counted(write(**{place: broken}))


@pytest.mark.parametrize("opening", ["<![CDATA[", "<!--", "<table>"])
def test_an_entry_that_breaks_off_takes_nothing_from_the_next(write, opening):
    text = write(before=f"<title>{TITLES[0]}</title><description>{opening}وصف@")
    assert_right_or_counted(re.sub("@.*?</(item|entry|url)>", "", text, count=1))


@pytest.mark.parametrize("write", ["rss", "rdf", "atom"], indirect=True)
def test_entries_that_run_together_are_left_out_and_the_damage_is_counted(write):
    feed = parse(re.sub("</(item|entry)><(item|entry)>", "</em>", write(), count=1))
    assert (read(feed), len(feed.refused)) == (WHOLE[2:], 1)


@pytest.mark.parametrize("link", ["https://news.example/0@", "https://news.example/خبر-عاجل@"])
def test_a_bad_byte_in_a_link_costs_the_link(write, link):
    feed = parse(write(link=link).encode().replace(b"@", b"\xd8"))
    assert read(feed) == [(TITLES[0], None), *WHOLE[1:]]


def test_broken_attributes_mix_up_no_entries_and_each_loss_is_counted(write):
    feed = parse(write().replace(TITLES[2], f"{TITLES[2]}<b c></b>"))
    assert read(feed) == WHOLE[: len(feed.items)]
    assert len(feed.items) + len(feed.refused) == len(WHOLE)


@pytest.mark.parametrize("write", ["sitemap"], indirect=True)
def test_a_broken_tag_in_a_sitemap_costs_only_its_entry(write):
    feed = parse(write(title="إطلاق خدمة <Metro> الجديدة"))
    assert (read(feed), len(feed.refused)) == (WHOLE[1:], 1)


@pytest.mark.parametrize("slip", ["", "<x:note>P & G</x:note>"])
@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    "field",
    [
        "<author><name>سعد</name><link>https://news.example/saad</link></author>",
        '<section><title>رياضة</title><link href="https://news.example/sport"/></section>',
        "<related><item><title>خبر قديم</title><link>/old</link></item></related>",
        "<tags><item>سياسة</item><entry>رياضة</entry></tags>",
        "<image><url>https://news.example/a.jpg</url></image>",
        '<title xmlns="urn:x">محليات</title><link xmlns="urn:x">https://news.example/local</link>',
        '<link href="https://news.example/local" xmlns="urn:x"/>',
    ],
    ids=range(7),
)
def test_links_and_entries_inside_a_field_are_not_the_feeds(write, place, field, slip):
    assert_whole(parse(write(**{place: field + slip})))


@pytest.mark.parametrize("write", ["rss", "rdf", "atom"], indirect=True)
def test_a_slip_in_escaping_does_not_make_two_entries_of_one_with_two_links(write):
    assert_whole(parse(write(after='<link href="https://news.example/amp"/>P & G')))


@pytest.mark.parametrize(
    "date",
    [
        '&lt;time datetime="2026-10-13T09:00:00Z"&gt;Tue, 10/13/2026 - 09:00&lt;/time&gt;',
        "<![CDATA[Tue, 13 Oct 2026 12:00:00 &#43;0300]]>",
        "2026-10-13T12:00:00+3:00",
        "Tue, 13 Oct 2026 09:00:00 Etc/UTC",
    ],
    ids=range(4),
)
def test_a_date_is_read_as_a_template_writes_it(write, date):
    assert_whole(parse(write(date=date)))


@pytest.mark.parametrize("write", ["rss"], indirect=True)
def test_a_date_element_needs_no_prefix(write):
    assert_whole(parse(write().replace("pubDate", "date")))


def test_a_body_cut_anywhere_gives_only_whole_entries_and_says_so(write):
    body = write().encode()
    last_entry = body.index(TITLES[2].encode())
    for end in range(last_entry, body.rindex(b"</x:note>"), 3):
        feed = parse(body[:end])
        assert (read(feed), feed.refused) == (WHOLE[:2], ("the feed is cut off before its end",))


@pytest.mark.parametrize("byte", [b"\xd8", b"\xff", b"\xa0", b"\x92"])
def test_a_bad_byte_costs_at_most_its_own_field(write, byte):
    def damaged(**first):
        return parse(write(**first).encode().replace(b"@", byte))

    summary = damaged(before="<description>تفتح الحديقة أبوابها@</description>")
    assert_whole(summary)
    assert summary.items[0].summary == ""
    assert_whole(damaged(before='<x:picture alt="صورة@"/>'))
    assert read(damaged(date="@")) == WHOLE
    title = damaged(title=f"{TITLES[0]}@")
    assert read(title) == WHOLE[1:]
    assert "garbled" in title.refused[0]


@pytest.mark.parametrize(
    ("encoding", "declared", "served"),
    [
        ("cp1256", "", ""),
        ("cp1256", "utf-8", "utf-8"),
        ("cp1256", "windows-1256", "iso-8859-1"),
        ("cp1256", "", "ISO-8859-1"),
        ("cp1256", "windows-1252", ""),
        ("cp1256", "no-such", "nor-this"),
        ("utf-8", "windows-1256", "windows-1256"),
        ("utf-8", "", "iso-8859-1"),
        ("iso-8859-6", "", "ISO-8859-6"),
        ("utf-16", "utf-16", "utf-8"),
    ],
)
def test_arabic_is_read_whatever_its_labels(write, encoding, declared, served):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    body = (declaration + write()).encode(encoding)
    assert_whole(parse(body, content_type=f'text/xml; charset="{served}"'))


@pytest.mark.parametrize("label", ["ISO-8859-1", "windows-1252"])
def test_a_latin_charset_is_honoured_in_the_document_or_in_http(write, label):
    title = "رحلات إلى São Paulo"
    body = write(title=title).encode(label, "xmlcharrefreplace")
    declaration = f'<?xml version="1.0" encoding="{label}"?>'.encode()
    assert read(parse(declaration + body))[0][0] == title
    assert read(parse(body, content_type=f"application/xml; charset={label}"))[0][0] == title


@pytest.mark.parametrize(
    "title", ["?? ?????? ?? 2026", "???? ?? Apple", "??????", "???? 5 ?????", "", "...", "&lt;br>"]
)
def test_an_unusable_title_is_counted_even_when_it_is_skipped(write, title):
    first = parse(write(title=title))
    again = parse(write(title=title), skip=first.digests)
    assert (read(first), len(first.refused)) == (WHOLE[1:], 1)
    assert (again.items, again.refused) == ([], first.refused)


@pytest.mark.parametrize("title", ["من يدفع الثمن???", "Who pays???", "لماذا ??? ومتى ???"])
def test_question_marks_in_a_real_title_stay(write, title):
    assert read(parse(write(title=title)))[0][0] == title


def test_deep_nesting_is_read(write):
    assert_whole(parse(write(after="<x:a>" * 20_000 + "</x:a>" * 20_000)))


@pytest.mark.parametrize(
    ("filling", "count"),
    [("<a>", 500_001), ("&", 2_000_001), ("<category/>", 25_001), ('<c xml:base="a">', 10_001)],
)
def test_markup_past_a_limit_is_refused(filling, count):
    with pytest.raises(FeedError, match=f"more than {count - 1:,}"):
        parse(f"<rss><channel><item>{filling * count}</item></channel></rss>")


def test_a_result_can_cross_processes(write):
    assert_whole(pickle.loads(pickle.dumps(parse(write()))))


def test_entries_seen_before_are_skipped_in_every_format(write):
    seen = parse(write(title="خبر قديم")).digests
    feed = parse(write(), skip=seen)
    assert (read(feed), feed.skipped, feed.digests) == (WHOLE[:1], 2, parse(write()).digests)


def test_a_body_cut_before_its_first_entry_ends_fails(write):
    text = write()
    with pytest.raises(FeedError, match="cut off"):
        parse(text[: text.index(TITLES[0])])
