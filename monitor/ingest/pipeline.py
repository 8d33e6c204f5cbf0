"""The one way into the store, for polling and importing alike."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.core.clock import local_day
from monitor.core.headline import TIMED_PRECISIONS, Headline
from monitor.ingest.identity import Entry
from monitor.ingest.matching import Matcher
from monitor.ingest.revise import revise
from monitor.store import headlines as store
from monitor.store.labels import corrected_emotions


@dataclass(frozen=True)
class Ingested:
    headlines: list[Headline]
    """For each entry, the headline that it is or repeats."""
    new: list[Headline]


def ingest(connection: Connection, entries: Sequence[Entry], zone: ZoneInfo) -> Ingested:
    """De-duplicate and store the entries of one fetch or file, in the caller's write transaction.

    They must have been vetted by a `Trust` and labelled, which needs no lock. New headlines then
    wait for an `EventFinder`.
    """
    if not entries:
        return Ingested([], [])
    matcher = Matcher(connection, entries)
    stored, known = matcher.stored, matcher.known
    originals = {key: copy(headline) for key, headline in stored.items()}
    first_id = store.next_headline_id(connection)

    matched: list[Headline] = []
    new: list[Headline] = []
    owners: dict[int, int] = {}
    for entry in entries:
        if headline := matcher.match(entry):
            revise(headline, entry)
            # Today's key must stay free, or a standing column would swallow its next article.
            title_key = entry.title_key(local_day(headline.published, zone))
        else:
            headline = copy(entry.headline)
            headline.id = first_id + len(new)
            new.append(headline)
            title_key = entry.title_key()
        matched.append(headline)
        for key in entry.own_keys() if title_key in known else (*entry.own_keys(), title_key):
            if known.get(key) is not headline:
                known[key], owners[key] = headline, headline.id

    changed = [headline for key, headline in stored.items() if headline != originals[key]]
    corrected = corrected_emotions(connection, {headline.story for headline in (*new, *changed)})
    for headline in (*new, *changed):
        headline.emotion = headline.emotion and corrected.get(headline.story, headline.emotion)
        if headline.origin == "polled" and headline.precision in TIMED_PRECISIONS:
            headline.live_emotion = headline.live_emotion or headline.emotion
    store.add(connection, new)
    store.replace(connection, [originals[headline.id] for headline in changed], changed)
    store.assign_keys(connection, owners, maybe_taken=owners.keys() - matcher.free_keys)
    return Ingested(matched, new)
