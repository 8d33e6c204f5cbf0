"""Events in words, for reports, digests and pages."""

from collections.abc import Sequence
from datetime import datetime

from monitor.core.event import Event
from monitor.core.notice import Story
from monitor.core.report import Mover, Overview, ReportedEvent
from monitor.wording.message import LinkedHeadline
from monitor.wording.speaker import Speaker

EVENTS_IN_FRONT = 5
OUTLETS_NAMED = 3
EMOTIONS_NAMED = 3


def event_size(say: Speaker, event: Event) -> str:
    return f"{headline_count(say, event.headlines)} · {outlet_count(say, len(event.outlets))}"


def headline_count(say: Speaker, count: int) -> str:
    return say.ngettext("{count} headline", "{count} headlines", count)


def list_size(say: Speaker, headlines: int, stories: float | None, more: bool) -> str:
    """A story whose headlines differ in emotion is split, so `stories` may be a fraction."""
    if more:
        return say.gettext("More than {headlines}", headlines=headline_count(say, headlines))
    if stories is None:
        return headline_count(say, headlines)
    return say.gettext(
        "Stories: {stories} · Headlines: {headlines}",
        stories=say.number(stories),
        headlines=say.number(headlines),
    )


def outlet_count(say: Speaker, count: int) -> str:
    return say.ngettext("{count} outlet", "{count} outlets", count)


def outlet_names(say: Speaker, outlets: Sequence[str]) -> str:
    more = len(outlets) - OUTLETS_NAMED
    names = [*outlets[:OUTLETS_NAMED], f"+{more}"] if more > 1 else outlets
    return " · ".join(map(say.apart, names))


def event_emotions(say: Speaker, event: Event) -> str:
    """The commonest emotions, with how many stories carry each if there are several."""
    if len(event.emotions) == 1:
        return say.emotion(*event.emotions)
    commonest = list(event.emotions.items())[:EMOTIONS_NAMED]
    return " · ".join(f"{say.emotion(name)} {say.number(count)}" for name, count in commonest)


def continuing(say: Speaker, began: datetime, first: datetime) -> str:
    """For an event that began before the time shown. Empty for any other."""
    if began >= first:
        return ""
    return say.gettext("Continuing since {day}", day=say.date_of(began, "d MMM"))


def effect(say: Speaker, mover: Mover) -> str:
    points, change = abs(round(100 * mover.effect)), say.points(mover.effect)
    return say.ngettext("{change} point", "{change} points", points, change=change)


def event_address(event: Event, public_url: str | None) -> str | None:
    """The event's page, or its lead article if the dashboard has no public address."""
    return f"{public_url.rstrip('/')}/events/{event.lead}" if public_url else event.url


def main_news(
    say: Speaker, overview: Overview, public_url: str | None = None
) -> list[LinkedHeadline]:
    """The main events. A report that was issued before events were found has stories instead."""
    return [
        LinkedHeadline(event.title, event_address(event, public_url), _reported(say, event))
        for event in overview.events
    ] or [LinkedHeadline(each.title, each.url, about_story(say, each)) for each in overview.stories]


def about_story(say: Speaker, story: Story) -> str:
    emotion = [say.emotion(story.emotion)] if story.emotion else []
    return " — ".join([*emotion, outlet_names(say, story.outlets)])


def _reported(say: Speaker, event: ReportedEvent) -> str:
    return " — ".join(filter(None, [continuing(say, event.began, event.first), about(say, event)]))


def about(say: Speaker, event: Event) -> str:
    size = [event_size(say, event)] if event.headlines > 1 else []
    return " — ".join(
        filter(None, [*size, event_emotions(say, event), outlet_names(say, event.outlets)])
    )
