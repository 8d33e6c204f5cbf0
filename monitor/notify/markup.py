"""A message as one text in Markdown, HTML or neither, in which outside text stays text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape as escape_html
from urllib.parse import quote

from monitor.net.links import is_web_address
from monitor.wording.message import LinkedHeadline, Message, shorten

TITLE_LIMIT = 300
LEFT_OUT = "…"

# Chat services disagree on backslash escapes, and have none for a mention. Many also read
# Markdown in what they call plain text. Look-alikes are harmless in all of them.
_LOOK_ALIKES = str.maketrans("@#*_`~|<>[]{\\", "＠＃∗＿ˋ∼∣‹›［］｛＼")
_STARTS_AN_ENTITY = re.compile(r"&(?=\w+;)")


def _one_line(text: str) -> str:
    """The text on one line, with its web addresses broken so that no service links them."""
    return " ".join(text.split()).replace("://", ":∕∕")


def inert(text: str) -> str:
    return _STARTS_AN_ENTITY.sub("＆", _one_line(text).translate(_LOOK_ALIKES))


def _inert_html(text: str) -> str:
    return escape_html(_one_line(text).replace("@", "＠"), quote=False)


@dataclass(frozen=True)
class Markup:
    text: Callable[[str], str]
    bold: str
    link: str
    new_line: str
    new_paragraph: str
    address: Callable[[str], str] = str

    def linked(self, label: str, url: str | None) -> str:
        text = self.text(shorten(label, TITLE_LIMIT))
        if not url or not is_web_address(url):
            return text
        return self.link.format(text=text, url=self.address(quote(url, safe="%/:?=&#+,;!$")))

    def lines(self, *lines: str) -> str:
        return self.new_line.join(filter(None, lines))


PLAIN = Markup(inert, "{}", "{text} {url}", "\n", "\n\n")
MARKDOWN = Markup(inert, "**{}**", "[{text}]({url})", "  \n", "\n\n")
HTML = Markup(
    _inert_html, "<b>{}</b>", '<a href="{url}">{text}</a>', "<br>", "<br><br>", escape_html
)


def write(message: Message, markup: Markup, fits: Callable[[str], bool]) -> str:
    """As much of the message as fits. Paragraphs are left out whole, so no link is ever cut."""
    top, headlines = LinkedHeadline(message.first_line, None, ""), list(message.headlines)
    if headlines and headlines[0].title == top.title:
        top = headlines.pop(0)
    notes = (f"⚠️ {markup.text(note)}" for note in message.notes)
    body = [
        # The cautions stay or go with the figures that they are about.
        markup.lines(markup.text(message.lead), *notes),
        *(
            markup.lines(f"• {markup.linked(each.title, each.url)}", markup.text(each.about))
            for each in headlines
        ),
        *(
            f"{markup.bold.format(markup.text(fact.name))}: {markup.text(' · '.join(fact.lines))}"
            for fact in message.facts
            if fact.lines
        ),
    ]
    footer = " · ".join(markup.linked(link.text, link.url) for link in message.footer)

    def joined(*paragraphs: str) -> str:
        return markup.new_paragraph.join(filter(None, paragraphs))

    openings = list(_openings(top, markup))
    if fits(whole := joined(openings[0], *body, footer)):
        return whole
    text = next((each for each in openings if fits(joined(each, LEFT_OUT))), "")
    for paragraph in body:
        if fits(joined(text, paragraph, LEFT_OUT)):
            text = joined(text, paragraph)
    with_footer = joined(text, LEFT_OUT, footer)
    return with_footer if fits(with_footer) else joined(text, LEFT_OUT)


def _openings(top: LinkedHeadline, markup: Markup) -> Iterator[str]:
    """Ways to begin a message, from the fullest to the shortest."""
    linked = markup.bold.format(markup.linked(top.title, top.url))
    yield markup.lines(linked, markup.text(top.about))
    yield linked
    for length in range(TITLE_LIMIT, 0, -10):
        yield markup.bold.format(markup.text(shorten(top.title, length)))
