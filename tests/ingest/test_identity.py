import random
from datetime import timedelta

import pytest

from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.core.query import Words
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import tally
from monitor.ingest.identity import Trust, canonical_link
from monitor.store.pruning import prune
from monitor.store.tallies import counted
from tests.support.newsroom import NOON, minutes

FAIR = "افتتاح معرض الكتاب في جدة"
FAIR_EDITED = "افتتاح معرض الكتاب في جدة بمشاركة ألف ناشر"
CRASH = "مصرع سائق قرب تبوك"
COLUMN = "كلمة الصباح"


def item(title, link=None, guid=None, published=NOON, **more):
    return Item(title, link and f"https://news.example/{link}", guid, published, **more)


def in_scope(newsroom, scope=EVERYTHING):
    with newsroom.database.read() as connection:
        return counted(connection, Selection(scope, NOON - DAY, NOON + DAY))


@pytest.mark.parametrize(
    "link",
    [
        "http://www.News.example/a/1/?id=2",
        "https://news.example/a/1?utm_source=rss&id=2&at_medium=x#5",
        "https://news.example/%61/1?fbclid=z&id=2",
    ],
)
def test_spellings_of_a_link_are_one_link(link):
    assert canonical_link(link) == canonical_link("https://news.example/a/1?id=2")


def test_a_query_or_a_route_that_names_the_article_is_kept():
    links = ["https://a.example/?p=1", "https://a.example/?p=2", "https://a.example/#/story/3"]
    assert len({canonical_link(link) for link in links} - {""}) == 3


def test_an_article_in_two_feeds_is_one_headline_in_both_sections(newsroom):
    newsroom.store(item(FAIR, "1", "main-1"), feed=1)
    newsroom.store(item(FAIR, "1?utm_source=x", "arts-9"), feed=2, section="Arts")
    assert newsroom.titles() == [FAIR]
    assert len(in_scope(newsroom, Scope(sections=("arts",)))) == 1
    assert in_scope(newsroom, Scope(exclude_sections=("arts",))) == []


def test_the_same_title_and_day_is_one_headline_whatever_its_link(newsroom):
    newsroom.store(item("إفتتاح معرض الكتاب في جده", "1"), item(FAIR, "2"))
    assert len(newsroom.titles()) == 1


@pytest.mark.parametrize("guid", [None, "the-column"])
def test_a_standing_column_on_a_new_day_with_a_new_link_is_new(newsroom, guid):
    newsroom.store(item(COLUMN, "1", guid, NOON - DAY))
    newsroom.store(item(COLUMN, "2", guid))
    assert newsroom.titles() == [COLUMN, COLUMN]


def test_an_undated_column_still_listed_does_not_swallow_the_next(newsroom):
    newsroom.store(item(COLUMN, "1", published=None))
    newsroom.now += DAY
    newsroom.store(item(COLUMN, "1", published=None), item(COLUMN, "2", published=None))
    assert newsroom.titles() == [COLUMN, COLUMN]


def test_an_item_with_no_link_guid_or_date_is_not_new_the_next_day(newsroom):
    for _ in range(2):
        newsroom.store(item(FAIR, published=None))
        newsroom.now += DAY
    assert newsroom.titles() == [FAIR]


def test_a_retitled_article_keeps_its_titles_and_is_labelled_by_the_latest(newsroom):
    newsroom.store(item(FAIR, "1"))
    newsroom.now += minutes(5)
    newsroom.store(item(CRASH, "1"))
    [headline] = newsroom.headlines()
    assert (headline.title, headline.emotion, headline.live_emotion) == (
        CRASH,
        "sadness",
        "sadness",
    )
    assert [(each["title"], each["seen"]) for each in headline.titles] == [
        (FAIR, NOON.isoformat()),
        (CRASH, newsroom.now.isoformat()),
    ]
    assert len(in_scope(newsroom, Scope(query=Words("تبوك")))) == 1
    assert in_scope(newsroom, Scope(query=Words("جدة"))) == []


def test_a_retitling_that_changes_the_link_is_followed_by_its_guid(newsroom):
    newsroom.store(item(FAIR, "fair", "7", NOON - minutes(30)))
    newsroom.store(item(FAIR_EDITED, "fair-with-publishers", "7"))
    assert newsroom.titles() == [FAIR_EDITED]


def test_a_slower_feed_does_not_undo_a_retitling_but_the_same_feed_can(newsroom):
    newsroom.store(item(FAIR, "1"), feed=1)
    newsroom.store(item(FAIR_EDITED, "1"), feed=1)
    newsroom.store(item(FAIR, "1"), feed=2)
    assert newsroom.titles() == [FAIR_EDITED]
    newsroom.store(item(FAIR, "1"), feed=1)
    assert newsroom.titles() == [FAIR]


def test_a_guid_that_has_carried_two_titles_identifies_nothing_from_then_on(newsroom):
    first = Trust()
    newsroom.store(item(FAIR, guid="same"), item(CRASH, guid="same"), trust=first)
    newsroom.store(item(COLUMN, guid="same"), trust=Trust(first.distrusted))
    newsroom.store(item(FAIR_EDITED, guid="same"), trust=Trust(first.distrusted))
    assert newsroom.titles() == [FAIR, CRASH, COLUMN, FAIR_EDITED]


def test_guids_that_number_positions_lose_nothing(newsroom):
    newsroom.store(item(FAIR, guid="0"))
    newsroom.store(item(CRASH, guid="0"), item(FAIR, guid="1"))
    assert newsroom.titles() == [FAIR, CRASH]


def test_two_feeds_of_an_outlet_may_use_the_same_guids(newsroom):
    newsroom.store(item(FAIR, guid="1"), feed=1)
    newsroom.store(item(CRASH, guid="1"), feed=2)
    assert newsroom.titles() == [FAIR, CRASH]


def test_a_standing_link_carries_a_new_article_each_day(newsroom):
    newsroom.store(item(FAIR, "today", published=NOON - DAY))
    newsroom.store(item(CRASH, "today"))
    assert newsroom.titles() == [FAIR, CRASH]


@pytest.mark.parametrize(
    ("published", "date_only", "just_polled", "precision", "counts"),
    [
        (NOON - minutes(10), False, False, "time", True),
        (None, False, False, "unknown", False),
        (None, False, True, "seen", True),
        (NOON + timedelta(hours=3), False, True, "seen", True),
        (NOON - timedelta(hours=12), True, False, "date", False),
        (NOON - timedelta(hours=12), True, True, "seen", True),
    ],
)
def test_only_a_headline_whose_hour_is_known_may_trigger_a_rule(
    newsroom, published, date_only, just_polled, precision, counts
):
    newsroom.store(item(CRASH, "1", None, published, date_only=date_only), just_polled=just_polled)
    [headline] = newsroom.headlines()
    assert headline.published == {"time": published, "date": NOON + minutes(60)}.get(
        precision, NOON
    )
    assert (headline.precision, headline.live_emotion is not None) == (precision, counts)


def test_a_headline_not_in_arabic_is_kept_and_counts_in_no_share(newsroom):
    newsroom.store(item("Book fair opens in Jeddah", "1"))
    assert [(each.emotion, each.model) for each in newsroom.headlines()] == [(None, None)]
    assert in_scope(newsroom) == []


@pytest.mark.parametrize("seed", range(4))
def test_neither_order_nor_repetition_changes_what_is_counted(newsroom, seed):
    sightings = [
        (outlet, feed, item(f"{title} {story}", f"{story}?utm_id={feed}", f"{feed}-{story}"))
        for story, title in enumerate([FAIR, CRASH, CRASH, FAIR, FAIR], 11)
        for outlet in "ABC"[: story % 3 + 1]
        for feed in (1, 2)
    ] * 2
    random.Random(seed).shuffle(sightings)
    for outlet, feed, sighting in sightings:
        newsroom.store(sighting, outlet=outlet, feed=feed)
    stories = tally(in_scope(newsroom))
    assert (stories.count(["sadness"]), stories.total, stories.headlines) == (2, 5, 10)


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize(
    ("title", "guid", "feed"),
    [(CRASH, "guid-{}", 1), (FAIR_EDITED, "guid-{}", 2), (FAIR_EDITED, "", 1)],
    ids=["same feed and GUIDs", "new feed", "no GUIDs"],
)
def test_a_site_that_moves_stores_only_what_is_new(newsroom, pruned, title, guid, feed):
    def listing(folder, published):
        return [
            item(f"{title} {n}", f"{folder}/{n}", guid.format(n), published) for n in range(11, 19)
        ]

    newsroom.store(*listing("old", NOON - 9 * DAY))
    if pruned:
        assert sum(prune(newsroom.database, NOON, ())) == 8
    moved = newsroom.store(*listing("new", NOON), item(FAIR, "new/fair"), feed=feed)
    assert [headline.title for headline in moved.new] == [FAIR]
    assert newsroom.store(listing("new", NOON)[0], feed=feed).new == []
    assert len(in_scope(newsroom)) == 1


def test_daily_bulletins_that_arrive_together_are_new_each_day(newsroom):
    bulletins = [COLUMN, "أسعار الذهب اليوم", "مواقيت الصلاة اليوم", "حالة الطقس غدا"]
    for age in (1, 0):
        newsroom.store(
            *(item(title, f"{title}/{age}", None, NOON - age * DAY) for title in bulletins)
        )
    assert newsroom.titles() == bulletins * 2


@pytest.mark.parametrize(("title", "new"), [(FAIR_EDITED, 0), (CRASH, 1)])
def test_after_pruning_an_edit_is_not_new_but_a_standing_links_next_article_is(
    newsroom, title, new
):
    newsroom.store(item(FAIR, "1", published=NOON - 9 * DAY))
    assert sum(prune(newsroom.database, NOON, ())) == 1
    assert len(newsroom.store(item(title, "1")).new) == new
