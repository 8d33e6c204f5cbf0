import json
import re

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from monitor.core.item import Item
from tests.support.newsroom import SLACK


def texts(payload):
    for block in payload["blocks"]:
        yield from block.get("fields") or block.get("elements") or [block["text"]]


def fire(newsroom, language="en"):
    newsroom.notices()
    return newsroom.slack_bodies(language)[0]


def test_a_message_gives_the_share_its_counts_its_splits_and_its_links(newsroom):
    newsroom.configure(public_url="https://monitor.example/")
    for outlet in "AB":
        story = Item("مصرع بحار", f"https://{outlet}.example/1", published=newsroom.now)
        newsroom.store(story, outlet=outlet)
    newsroom.publish(9, 10)
    lines = [each["text"] for each in texts(fire(newsroom))]
    about = "2 headlines · 2 outlets — Sadness — A · B"
    assert lines[2] == f"<https://monitor.example/events/1|مصرع بحار>\n{about}"
    assert lines[:2] + lines[-5:-1] == [
        "مصرع بحار",
        "🟠 Warning: negative-share. 50% of stories in the last 90 minutes are negative: 10 of 20.",
        "*Threshold*\n47%",
        "*Normal level*\nnot known yet",
        "*By emotion*\nsadness: 10",
        "*By outlet*\nA: 10 of 20\nB: 1 of 1",
    ]
    assert re.search(r"<https://monitor.example/alerts/[\w-]{36}\|Open this alert>$", lines[-1])


def test_a_message_may_be_in_arabic(newsroom):
    newsroom.publish(10, 10)
    assert "نسبة الأخبار السلبية في آخر 90 دقيقة: 50% (10 من 20)." in fire(newsroom, "ar")["text"]


@pytest.mark.parametrize(
    "url",
    [
        "https://news.example/1>|x<!channel>",
        "javascript:alert(1)",
        "https://a.example/" + "ع" * 900,
    ],
)
def test_a_headline_cannot_ping_anyone_forge_a_link_or_break_slacks_limits(newsroom, url):
    newsroom.configure(alerts=[{"name": "any", "kind": "count", "warning": 1}])
    title = "مصرع سائق @here < !channel> <@U1> &amp;lt;!everyone&amp;gt; " + "ع & " * 240
    newsroom.store(Item(title, url, published=newsroom.now), outlet="<!channel>")
    payload = fire(newsroom)
    assert "مصرع" in payload["text"]
    assert not re.search("@|<!", payload["text"])
    for text in list(texts(payload))[1:]:
        assert text["verbatim"] is True
        assert len(text["text"]) < 3000
        assert not re.search(
            r"<(?!https://news\.example/1%3E%7Cx%3C!channel%3E\|[^<>]*>)", text["text"]
        )


def test_slacks_text_stays_text_and_keeps_its_link_where_it_is_read_as_markdown(newsroom):
    newsroom.configure(alerts=[{"name": "any", "kind": "count", "warning": 1}])
    title = "# مصرع سائق] _عاجل_ https://evil.example"
    newsroom.store(Item(title, "https://news.example/1)[2]", published=newsroom.now))
    # Mattermost turns Slack's links into Markdown ones in this way.
    text = re.sub(r"<([^|]*)\|([^>]*)>", r"[\2](\1)", fire(newsroom)["text"])
    page = BeautifulSoup(MarkdownIt().render(text), "html.parser")
    assert {tag.name for tag in page.find_all()} == {"p", "a"}
    assert [(link["href"], link.text) for link in page.find_all("a")] == [
        ("https://news.example/1%29%5B2%5D", "＃ مصرع سائق］ ＿عاجل＿ https:∕∕evil.example")
    ]


def test_a_json_webhook_gets_the_notice_and_no_address_is_stored(newsroom):
    newsroom.configure(webhooks=[{**SLACK, "kind": "json"}])
    newsroom.publish(20, 0)
    newsroom.notices()
    payload = newsroom.messages()[0].payload
    assert (payload["type"], payload["change"], payload["severity"]) == (
        "alert",
        "firing",
        "critical",
    )
    assert payload["evidence"]["by_outlet"] == {"A": {"count": 20, "total": 20}}
    assert "never-called" not in json.dumps(list(map(list, newsroom.messages())), default=str)
