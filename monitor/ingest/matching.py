"""Finding the stored headlines that the entries of one fetch or file repeat."""

from collections.abc import Sequence

from sqlalchemy import Connection

from monitor.core.headline import Headline
from monitor.ingest.identity import Entry, find, is_republished
from monitor.store.headlines import key_owners, last_of_each_story
from monitor.store.listing import by_ids


class Matcher:
    """Reads all that it needs at once. Add to `known` what is stored afterwards."""

    def __init__(self, connection: Connection, entries: Sequence[Entry]) -> None:
        tellings = last_of_each_story(connection, [entry.headline for entry in entries])
        retold = [(entry, told) for entry, told in zip(entries, tellings, strict=True) if told]
        keys = [key for entry in entries for key in (*entry.own_keys(), entry.title_key())]
        keys += [key for entry, _ in retold for key in entry.neighbouring_title_keys()]
        owners = key_owners(connection, keys)
        self.stored = by_ids(connection, {*owners.values(), *filter(None, tellings)})
        self.known = {key: self.stored[owner] for key, owner in owners.items()}
        self.free_keys = set(keys).difference(owners)
        self._listed = {entry.normalised for entry in entries}
        # The same title at the same instant is a repeat, whichever local day it was stored under.
        self._repeats = {
            entry: self.known[key]
            for entry, _ in retold
            for key in entry.neighbouring_title_keys()
            if key in owners and self.known[key].published == entry.headline.published
        }
        # Pruning leaves no title to hash again, as an upgrade must when it joins two spellings.
        self._repeats |= {
            entry: earlier
            for entry, told in retold
            if (earlier := self.stored[told]).pruned
            and earlier.published == entry.headline.published
        }
        unmatched = [(entry, self.stored[told]) for entry, told in retold if not self.match(entry)]
        if unmatched:
            seeming_new = sum(not self.match(entry) for entry in entries)
            if is_republished(unmatched, seeming_new, self.known):
                self._repeats |= dict(unmatched)

    def match(self, entry: Entry) -> Headline | None:
        return find(entry, self.known, self._listed) or self._repeats.get(entry)
