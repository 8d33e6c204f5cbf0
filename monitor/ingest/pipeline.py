"""The one way into the store, for polling and importing alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.core.clock import local_day
from monitor.emotion.classifier import Classifier
from monitor.ingest.identity import Entry, Trust, find
from monitor.ingest.labelling import label_with_model
from monitor.ingest.revise import revised
from monitor.store import headlines as store
from monitor.store.tables import TIMED_PRECISIONS, Headline
from monitor.store.tallies import forget_tallies


@dataclass(frozen=True)
class Ingested:
    headlines: list[Headline]
    """For each entry, the headline that it is or repeats."""
    new: list[Headline]


def ingest(
    connection: Connection,
    entries: Sequence[Entry],
    trust: Trust,
    classifier: Classifier,
    zone: ZoneInfo,
) -> Ingested:
    """De-duplicate, classify and store, inside the caller's write transaction.

    A new entry whose row already names a `model` keeps the labels that it brings.
    """
    if not entries:
        return Ingested([], [])
    trust.vet(entries)
    keys = [key for entry in entries for key in (*entry.own_keys(), entry.title_key())]
    known = store.by_keys(connection, keys)
    free_keys = set(keys).difference(known)
    listed = {entry.normalised for entry in entries}
    first_id = store.next_headline_id(connection)

    matched: list[Headline] = []
    new: list[Headline] = []
    changed: dict[int, Headline] = {}
    unlabelled: dict[int, Headline] = {}
    owners: dict[int, int] = {}
    for entry in entries:
        headline = find(entry, known, listed)
        if headline is None:
            headline = entry.row | {"id": first_id + len(new), "live_emotion": None}
            new.append(headline)
            if not headline.get("model"):
                unlabelled[headline["id"]] = headline
            title_key = entry.title_key()
        else:
            if changes := revised(headline, entry):
                if headline["id"] < first_id:
                    forget_tallies(connection, [headline["published"]])
                    changed[headline["id"]] = headline
                if "title" in changes:
                    unlabelled[headline["id"]] = headline
                headline |= changes
            # Under the headline's own day, or yesterday's column would swallow today's.
            title_key = entry.title_key(local_day(headline["published"], zone))
        matched.append(headline)
        for key in entry.own_keys() if title_key in known else (*entry.own_keys(), title_key):
            if known.get(key) is not headline:
                known[key], owners[key] = headline, headline["id"]

    corrected = store.corrected(connection, changed)
    label_with_model(list(unlabelled.values()), classifier, corrected)
    touched = [*new, *changed.values()]
    for headline in touched:
        if headline["feed_id"] is not None or headline["id"] in changed:
            _let_rules_count(headline, unlabelled)
    store.add(connection, new)
    store.replace(connection, list(changed.values()))
    store.assign_keys(connection, owners, maybe_taken=owners.keys() - free_keys)
    forget_tallies(connection, [headline["published"] for headline in touched])
    return Ingested(matched, new)


def _let_rules_count(headline: Headline, relabelled: Collection[int]) -> None:
    may_trigger = headline["origin"] == "polled" and headline["precision"] in TIMED_PRECISIONS
    if may_trigger and (headline["live_emotion"] is None or headline["id"] in relabelled):
        headline["live_emotion"] = headline["emotion"]
