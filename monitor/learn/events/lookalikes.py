"""Written happenings that read alike and come within hours, but are separate events."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache

from monitor.core.hashing import key_of
from monitor.core.resources import MODELS
from monitor.events.grouping import Arrival
from monitor.learn.events.streams import StreamRow
from monitor.text.story import story_of

WRITTEN = "written"
"""The part that these rows belong to."""
HOURS_BETWEEN_REPORTS = (2, 2, 20)

_Place = Sequence[str]


@cache
def _lists() -> dict[str, list[list[str]]]:
    lists = tomllib.loads((MODELS / "events-written.toml").read_text(encoding="utf-8"))
    return {name: [line.split(", ") for line in text.splitlines()] for name, text in lists.items()}


def lookalikes(start: datetime, outlets: Sequence[str], chance: random.Random) -> list[StreamRow]:
    """Two happenings that differ in their kind, their country or both, each told a few times."""
    rows = []
    for titles in _two_happenings(chance):
        event = str(chance.getrandbits(64))
        time = start + timedelta(hours=chance.expovariate(1 / 5))
        for title in dict.fromkeys(titles):
            outlet = chance.choice(outlets)
            arrival = Arrival(key_of(event, title), time, outlet, title, "", story_of(title))
            rows.append(StreamRow(arrival, WRITTEN, event, scored=False, trainable=True))
            time += timedelta(hours=chance.expovariate(1 / chance.choice(HOURS_BETWEEN_REPORTS)))
    return rows


def _two_happenings(chance: random.Random) -> Iterator[list[str]]:
    lists = _lists()
    places: list[_Place] = [*chance.sample(lists["places"], 2)]
    if chance.random() < 0.25:
        wordings = chance.choice(lists["affairs"])
        for land, *_ in places:
            told = chance.choices(wordings, k=chance.randint(1, 3))
            yield [wording.format(land=land) for wording in told]
        return
    disasters = chance.sample(lists["disasters"], 2)
    match chance.choice(["kind", "kind, with no place", "country", "country", "both"]):
        case "kind":
            places[1] = places[0]
        case "kind, with no place":
            places = [(), ()]
        case "country":
            disasters[1] = disasters[0]
    # Both open in the same words, which is what makes them hard to tell apart.
    (opening,) = chance.choice(lists["reports"])
    for disaster, place in zip(disasters, places, strict=True):
        yield list(_reports(opening, disaster, place, chance))


def _reports(
    report: str, disaster: Sequence[str], place: _Place, chance: random.Random
) -> Iterator[str]:
    """Each one rewords some parts of the last, and its toll may have risen."""
    toll, towns = chance.randint(11, 200), chance.sample(place[1:], min(len(place[1:]), 1))
    name, where = chance.choice(disaster), _where(place, towns, chance)
    for _ in range(chance.randint(1, 4)):
        yield report.format(toll=toll, disaster=name, where=where)
        toll += chance.choice([0, chance.randint(1, 30)])
        if chance.random() < 0.7:
            (report,) = chance.choice(_lists()["reports"])
        name, where = chance.choice(disaster), chance.choice([where, _where(place, towns, chance)])


def _where(place: _Place, towns: Sequence[str], chance: random.Random) -> str:
    if not place:
        return ""
    land = place[0]
    in_land = [f"في {land}", f"في {land}", f"ب{land}", f"شمال {land}", f"جنوب {land}"]
    in_town = [where for town in towns for where in (f"في {town}", f"قرب {town} في {land}")]
    return chance.choice(in_land + in_town)
