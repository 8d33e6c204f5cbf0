"""People labelling headlines: correcting the model, or auditing it blind."""

from flask import Blueprint, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from monitor.core.errors import InputError
from monitor.store import review
from monitor.store.labels import add_label, known_spelling
from monitor.store.listing import find_headline
from monitor.web.access import local_address
from monitor.web.audit import outlet_audits
from monitor.web.filters import MAX_NUMBER, emotions, number, text
from monitor.web.visit import COOKIE_SECONDS, current_visit, page

PERSON_COOKIE = "person"
MAX_NAME = 60
MOST_SKIPPED = 100

routes = Blueprint("labelling", __name__)


@routes.get("/label", endpoint="label", defaults={"audit": False})
@routes.get("/audit", endpoint="audit", defaults={"audit": True})
def ask(audit: bool) -> str:
    visit, person = current_visit(), _person()
    if not person or "rename" in request.args:
        return page("person.html", audit=audit, person=person, longest=MAX_NAME)
    skipped, wanted, last = _skipped(), number("headline"), number("last")
    with visit.database.read() as connection:
        earlier = review.label_by(connection, wanted, person) if wanted else None
        # An audit may go back to a headline it drew, but never to one chosen by hand.
        if wanted and (not audit or (earlier and earlier.audit)):
            headline = find_headline(connection, wanted)
            if headline is None or headline.emotion is None:
                raise InputError("that headline is not stored, is pruned, or is not in Arabic")
        elif audit:
            headline = review.audit_draw(connection, person)
        else:
            headline = review.least_certain(connection, person, skipped)
        return page(
            "label.html",
            audit=audit,
            person=person,
            headline=headline,
            # An audited headline never shows the suggestion, so that its answer stays blind.
            hidden=audit or "hide" in request.args or bool(earlier and earlier.audit),
            earlier=earlier,
            skipped=skipped,
            last=review.label_by(connection, last, person) if last else None,
            done=review.count_labels(connection, person, audit=audit),
        )


@routes.post("/label", endpoint="save_label", defaults={"audit": False})
@routes.post("/audit", endpoint="save_audit", defaults={"audit": True})
def save(audit: bool) -> ResponseReturnValue:
    visit, person = current_visit(), _person()
    headline_id, chosen = number("id"), emotions("emotion")
    if not person or headline_id is None or len(chosen) != 1:
        raise InputError("a label needs your name, a headline and one emotion")
    with visit.database.write() as connection:
        add_label(connection, headline_id, person, chosen[0], visit.now, audit=audit)
    following = url_for(
        ".audit" if audit else ".label",
        last=headline_id,
        hide=request.args.get("hide"),
        skip=_skipped(),
    )
    return redirect(following, 303)


@routes.post("/person")
def introduce() -> ResponseReturnValue:
    name = _tidy(text("name") or "")
    if not name:
        raise InputError("a name is needed, to keep your labels apart from other people's")
    with current_visit().database.read() as connection:
        name = known_spelling(connection, name)
    response = make_response(redirect(local_address(request.form.get("back", "")), 303))
    response.set_cookie(PERSON_COOKIE, name, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


@routes.get("/audit/results")
def results() -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        audited = review.audited_headlines(connection)
    return page("audit.html", outlet_audits=outlet_audits(audited, visit.config.negative))


def _person() -> str:
    return _tidy(request.cookies.get(PERSON_COOKIE, ""))


def _tidy(name: str) -> str:
    return "".join(filter(str.isprintable, " ".join(name.split())))[:MAX_NAME]


def _skipped() -> list[int]:
    ids = request.args.getlist("skip", type=int)[-MOST_SKIPPED:]
    return [each for each in ids if 0 < each < MAX_NUMBER]
