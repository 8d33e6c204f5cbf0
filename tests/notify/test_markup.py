from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from monitor.notify.markup import HTML, MARKDOWN, PLAIN, write
from monitor.wording.message import LinkedHeadline, Message

SIGNS = [*"@#*_`~|<>[]()!\\&;-\n \"'خ", "&commat;", "<a href=x>", "](https://evil.example)"]
texts = st.lists(st.sampled_from(SIGNS), max_size=40).map(lambda signs: "خبر" + "".join(signs))


def message_of(title, path=""):
    headline = LinkedHeadline(title, f"https://news.example/{path}", title)
    return Message(title, title, title, [title], [headline, headline])


@given(texts, texts)
def test_outside_text_adds_no_markup_and_no_mention(title, path):
    markdown, html = (write(message_of(title, path), each, bool) for each in (MARKDOWN, HTML))
    for written in (MarkdownIt().enable("strikethrough").render(markdown), html):
        page = BeautifulSoup(written, "html.parser")
        tags = [tag.name for tag in page.find_all() if tag.name not in ("p", "br")]
        assert tags in (["strong", "a", "a"], ["b", "a", "a"])
        assert all(link["href"].startswith("https://news.example/") for link in page.find_all("a"))
        assert "@" not in markdown + html + page.get_text()


@given(texts, st.integers(70, 600), st.sampled_from([PLAIN, MARKDOWN, HTML]))
def test_a_message_fits_any_limit_and_still_begins_with_its_headline(title, limit, markup):
    written = write(message_of(title), markup, lambda text: len(text) <= limit)
    assert len(written) <= limit
    assert "خبر" in written[:40]
