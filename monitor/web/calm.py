"""The calm feed: Atom without the emotions that a reader would rather not meet."""

import re
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, uuid5

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.core.headline import Headline
from monitor.core.selection import Selection
from monitor.query.errors import QueryError
from monitor.store.listing import newest_headlines
from monitor.store.outlets import stored_outlets
from monitor.web.access import feed_key
from monitor.web.filters import Filters, emotions, texts
from monitor.web.forms import keeps_its_form
from monitor.web.visit import Visit, current_visit, page

ENTRIES = 100
PREVIEWED = 12
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

routes = Blueprint("calm", __name__)


@routes.get("/calm")
@keeps_its_form("calm.html")
def chooser() -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        outlets = stored_outlets(connection)
    return page(
        "calm.html",
        without=_left_out(visit),
        address=_address(visit, feed_key()),
        headlines=_entries(visit, PREVIEWED),
        outlets=outlets,
    )


@routes.get("/calm.atom")
def feed() -> ResponseReturnValue:
    visit = current_visit()
    try:
        entries = _entries(visit, ENTRIES)
    except QueryError:
        raise
    except InputError:
        # The cause would list the team's watchlists or rules, which the feed's key does not open.
        raise InputError("this address is not valid; make a new one under Calm feed") from None
    document = page(
        "calm.xml",
        without=_left_out(visit),
        address=_address(visit, None),
        headlines=entries,
        updated=entries[0].published if entries else visit.now,
        urn=lambda *parts: uuid5(NAMESPACE_URL, repr(parts)).urn,
    )
    response = Response(_NOT_XML.sub("", document), mimetype="application/atom+xml")
    response.add_etag()
    return response.make_conditional(request)


def _left_out(visit: Visit) -> tuple[Emotion, ...]:
    negative = visit.config.negative
    return emotions("without", negative) if "without" in request.args else negative


def _entries(visit: Visit, count: int) -> list[Headline]:
    """The newest stories, each as its first headline. Those with no label are left out."""
    without = _left_out(visit)
    allowed = tuple(emotion for emotion in EMOTIONS if emotion not in without)
    if not allowed:
        return []
    filters = Filters.of(visit)
    with visit.database.read() as connection:
        found = newest_headlines(
            connection,
            Selection(filters.selection.scope, emotions=allowed),
            3 * count,
        )
    firsts = {headline.story: headline for headline in found}.values()
    return sorted(firsts, key=lambda headline: headline.published, reverse=True)[:count]


def _address(visit: Visit, key: str | None) -> str:
    chosen = {name: value for name in ("outlet", "watchlist", "q") if (value := texts(name))}
    query = {"without": ",".join(_left_out(visit)), **chosen, **({"key": key} if key else {})}
    root = visit.config.public_url or request.url_root
    return f"{root.rstrip('/')}/calm.atom?{urlencode(query, doseq=True, safe=',')}"
