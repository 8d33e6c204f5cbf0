"""What a headline learns when it is seen again: a new title, another section, a better time."""

from monitor.core.headline import Headline, Title
from monitor.ingest.identity import Entry
from monitor.text.normalise import normalise


def revise(stored: Headline, entry: Entry) -> None:
    """Change `stored` in place. An import only ever adds sections and tags."""
    seen = entry.headline
    if stored.pruned:
        return
    stored.sections = list(dict.fromkeys(stored.sections + seen.sections))
    stored.tags = list(dict.fromkeys(stored.tags + seen.tags))
    if seen.origin == "imported":
        return
    stored.origin = "polled"
    stored.url = stored.url or seen.url
    stored.summary = stored.summary or seen.summary
    if _has_better_time(stored, seen):
        stored.published, stored.precision = seen.published, "time"
    if _is_retitled(stored, entry):
        _retitle(stored, seen)


def _retitle(stored: Headline, seen: Headline) -> None:
    stored.titles = [*_titles(stored), *_titles(seen)]
    stored.title, stored.raw_title, stored.story = seen.title, seen.raw_title, seen.story
    stored.summary = seen.summary or stored.summary
    stored.model, stored.probabilities = seen.model, seen.probabilities
    stored.emotion = stored.model_emotion = seen.model_emotion
    # The new title may tell of a higher toll or of other news, so it is counted and grouped afresh.
    stored.live_emotion = stored.event = stored.gravity = None


def _has_better_time(stored: Headline, seen: Headline) -> bool:
    # A time later than our first sight of the headline was a wrong one that lay in the future then.
    plausible = seen.precision == "time" and seen.published <= stored.first_seen
    return plausible and stored.precision != "time"


def _is_retitled(stored: Headline, entry: Entry) -> bool:
    if stored.title == entry.headline.title or normalise(stored.title) == entry.normalised:
        return False
    history = _titles(stored)
    if any(normalise(old["title"]) == entry.normalised for old in history):
        # A slower feed still showing an old title must not undo the newer one.
        return history[-1]["feed"] == entry.headline.feed_id
    return True


def _titles(headline: Headline) -> list[Title]:
    seen = headline.first_seen.isoformat()
    first = Title(
        title=headline.title, raw_title=headline.raw_title, seen=seen, feed=headline.feed_id
    )
    return headline.titles or [first]
