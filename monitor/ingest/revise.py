"""What a headline learns when it is seen again: a new title, another section, a better time."""

from monitor.ingest.identity import Entry
from monitor.store.scope import topics_of
from monitor.store.tables import Headline
from monitor.text.normalise import normalise


def revised(stored: Headline, entry: Entry) -> Headline:
    """The columns that change. An import only ever adds sections and tags."""
    if stored["title"] is None:
        return {}
    seen = entry.row
    sections = list(dict.fromkeys(stored["sections"] + seen["sections"]))
    tags = list(dict.fromkeys(stored["tags"] + seen["tags"]))
    changes = {"sections": sections, "tags": tags, "topics": topics_of(sections + tags)}
    if seen["feed_id"] is not None:
        changes |= {"origin": "polled", "url": stored["url"] or seen["url"]}
        changes["summary"] = stored["summary"] or seen["summary"]
        if _has_better_time(stored, seen):
            changes |= {"published": seen["published"], "precision": "time"}
        if _is_retitled(stored, entry):
            changes |= {name: seen[name] for name in ("title", "raw_title", "story")}
            changes["titles"] = [*_titles(stored), *_titles(seen)]
            changes["summary"] = seen["summary"] or stored["summary"]
    return {name: value for name, value in changes.items() if value != stored[name]}


def _has_better_time(stored: Headline, seen: Headline) -> bool:
    # A time after we first saw it is a wrong one that has since stopped being in the future.
    plausible = seen["precision"] == "time" and seen["published"] <= stored["first_seen"]
    return bool(plausible and stored["precision"] != "time")


def _is_retitled(stored: Headline, entry: Entry) -> bool:
    if stored["title"] == entry.row["title"] or normalise(stored["title"]) == entry.normalised:
        return False
    history = _titles(stored)
    if any(normalise(old["title"]) == entry.normalised for old in history):
        # A slower feed still showing an old title must not undo the newer one.
        return bool(history[-1]["feed"] == entry.row["feed_id"])
    return True


def _titles(headline: Headline) -> list[Headline]:
    first = {
        "title": headline["title"],
        "raw_title": headline["raw_title"],
        "seen": headline["first_seen"].isoformat(),
        "feed": headline["feed_id"],
    }
    return headline["titles"] or [first]
