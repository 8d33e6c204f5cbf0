"""Putting each headline into an event, from the headlines known when it arrives."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from monitor.core.resources import MODELS
from monitor.text.normalise import words

REACH = timedelta(hours=72)
"""How far in time, either way, a headline looks for its event."""

_THRESHOLD = 0.27
_HEADLINES_A_TERM = 60


@dataclass(frozen=True, slots=True)
class Arrival:
    """A headline to be grouped. The title is clean, and the summary is plain text or empty."""

    id: int
    published: datetime
    outlet: str
    title: str
    summary: str
    story: int


@dataclass(frozen=True, slots=True)
class Placed:
    events: list[int]
    """The event of each arrival at the moment it was placed."""
    merged: dict[int, int]
    """Each event that was absorbed, and the event that survives it."""


class EventModel:
    """The weights, which groupers share and never change."""

    def __init__(self, path: Path = MODELS / "events.npz") -> None:
        self.path = path


class Grouper:
    """Remembers the headlines in reach. An event's id is that of the headline that founded it."""

    def __init__(self, model: EventModel) -> None:
        self._model = model
        self._known: dict[int, tuple[Arrival, int, dict[str, float]]] = {}
        self._postings: defaultdict[str, list[int]] = defaultdict(list)

    def keep(self, events: Mapping[int, int]) -> list[int]:
        """Forget every headline not in `events`, adopt these events, and return the unknown ids."""
        self._known = {
            key: (headline, events[key], terms)
            for key, (headline, _, terms) in self._known.items()
            if key in events
        }
        self._postings.clear()
        for key, (_, _, terms) in self._known.items():
            for term in terms:
                self._postings[term].append(key)
        return [key for key in events if key not in self._known]

    def recall(self, headlines: Sequence[Arrival], events: Sequence[int]) -> None:
        """Remember stored headlines that already have an event."""
        for headline, event in zip(headlines, events, strict=True):
            self._remember(headline, event, self._terms(headline))

    def place(self, headlines: Sequence[Arrival]) -> Placed:
        """Give an event to each headline, in time order, and remember them."""
        events = []
        for headline in headlines:
            terms = self._terms(headline)
            scores: defaultdict[int, float] = defaultdict(float)
            for term, weight in terms.items():
                for key in self._postings[term][-_HEADLINES_A_TERM:]:
                    scores[key] += weight * self._known[key][2][term]
            best, event = _THRESHOLD, headline.id
            for key, score in scores.items():
                other, its_event, _ = self._known[key]
                apart = abs(other.published - headline.published) / REACH
                if apart <= 1 and (decayed := score * math.exp(-apart)) > best:
                    best, event = decayed, its_event
            self._remember(headline, event, terms)
            events.append(event)
        return Placed(events, {})

    def _terms(self, headline: Arrival) -> dict[str, float]:
        padded = [f" {word} " for word in words(headline.title)]
        grams = Counter(word[at : at + 4] for word in padded for at in range(len(word) - 3))
        count = len(self._known) + 2
        weights = {gram: math.log(count / (len(self._postings[gram]) + 1)) for gram in grams}
        length = math.hypot(*weights.values()) or 1
        return {gram: weight / length for gram, weight in weights.items()}

    def _remember(self, headline: Arrival, event: int, terms: dict[str, float]) -> None:
        self._known[headline.id] = (headline, event, terms)
        for term in terms:
            self._postings[term].append(headline.id)
