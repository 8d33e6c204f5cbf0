"""Adding and ending silences."""

from datetime import timedelta

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from monitor.store import episodes as store
from monitor.web.access import local_address
from monitor.web.filters import number
from monitor.web.people import acting_person, name_mistakes, tidy
from monitor.web.visit import current_visit, page

LENGTHS = {hours: timedelta(hours=hours) for hours in (2, 8, 24, 72, 168)}
MAX_REASON = 200
PAST_SHOWN = 10

routes = Blueprint("silences", __name__)


@routes.get("/silences")
def listing() -> str:
    return _page({})


@routes.post("/silences")
def change() -> ResponseReturnValue:
    visit, person, ending = current_visit(), acting_person(), number("end")
    rule, outlet = request.form.get("rule") or None, request.form.get("outlet") or None
    mistakes = name_mistakes(person) | ({} if ending else _mistakes(rule, outlet))
    if mistakes:
        return _page(mistakes), 400
    ends = visit.now + timedelta(hours=number("hours", 1, max(LENGTHS)) or min(LENGTHS))
    reason = tidy(request.form.get("reason", ""))[:MAX_REASON]
    with visit.database.write() as connection:
        if ending:
            store.end_silence(connection, ending, visit.now, person)
        else:
            store.add_silence(connection, rule, outlet, reason, visit.now, ends, person)
    return redirect(local_address(request.form.get("back", request.path)), 303)


def _page(mistakes: dict[str, str]) -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        silences = store.active_silences(connection, visit.now)
        past = store.past_silences(connection, visit.now, PAST_SHOWN)
    return page("silences.html", silences=silences, past=past, hours=LENGTHS, mistakes=mistakes)


def _mistakes(rule: str | None, outlet: str | None) -> dict[str, str]:
    visit = current_visit()
    _, per_outlet = visit.say.gettext, visit.config.silenceable
    if rule and rule not in per_outlet:
        return {"rule": _("That rule no longer exists.")}
    if outlet and outlet not in {feed.outlet for feed in visit.config.feeds}:
        return {"outlet": _("That outlet is no longer followed.")}
    if outlet and rule and not per_outlet[rule]:
        return {"outlet": _("That rule watches all outlets together, so choose all outlets.")}
    return {}
