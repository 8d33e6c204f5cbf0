"""People labelling headlines: correcting the model, or auditing it blind."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from monitor.core.errors import InputError
from monitor.core.headline import Headline
from monitor.store import labels, review
from monitor.store.listing import find_headline
from monitor.web.access import local_address
from monitor.web.audit import audit_results
from monitor.web.filters import MAX_NUMBER, emotions, number, text
from monitor.web.links import here
from monitor.web.people import known_person
from monitor.web.visit import current_visit, page

MOST_SKIPPED = 100

routes = Blueprint("labelling", __name__)


@routes.get("/label", endpoint="label", defaults={"audit": False})
@routes.get("/audit", endpoint="audit", defaults={"audit": True})
def ask(audit: bool) -> str:
    visit, person = current_visit(), known_person()
    if not person or "rename" in request.args:
        return page("person.html", back=request.path + here(rename=None))
    skipped, wanted = _skipped(), number("headline")
    with visit.database.read() as connection:
        left = review.left_to_audit(connection, person, visit.now) if audit else []
        headline = _labellable(connection, wanted) if wanted else None
        if audit and not (headline and _may_audit(connection, headline, person)):
            headline = find_headline(connection, left[0]) if left else None
        elif not headline:
            headline = review.least_certain(connection, person, skipped)
        last = find_headline(connection, number("last") or 0)
        return page(
            "label.html",
            audit=audit,
            headline=headline,
            hidden=audit or "hide" in request.args,
            corrections=headline and labels.corrections_by_person(connection, headline.story),
            earlier=headline and labels.label_by(connection, headline.story, person, audit=audit),
            skipped=skipped,
            last=last and labels.label_by(connection, last.story, person, audit=audit),
            done=review.count_labels(connection, person, audit=audit),
            left=len(left),
            back=local_address(request.args["back"]) if "back" in request.args else None,
        )


@routes.post("/label", endpoint="save_label", defaults={"audit": False})
@routes.post("/audit", endpoint="save_audit", defaults={"audit": True})
def save(audit: bool) -> ResponseReturnValue:
    visit, person = current_visit(), known_person()
    headline_id, chosen, removed = number("id"), emotions("emotion"), text("remove")
    if not person or headline_id is None or not (removed or len(chosen) == 1):
        raise InputError("a label needs your name, a headline and one emotion")
    with visit.database.write() as connection:
        headline = _labellable(connection, headline_id)
        if request.form.get("story", headline.story, type=int) != headline.story:
            return _same_page(headline=headline_id, last=None, retitled=1)
        if audit and not _may_audit(connection, headline, person):
            raise InputError("that headline is not in the audit's sample")
        if removed:
            labels.remove_label(
                connection, headline.story, person if audit else removed, audit=audit
            )
        else:
            labels.add_label(connection, headline_id, person, chosen[0], visit.now, audit=audit)
    if "back" in request.args:
        return redirect(local_address(request.args["back"]), 303)
    return _same_page(last=headline_id, headline=None, retitled=None, skip=_skipped())


@routes.post("/audit/sample")
def draw() -> ResponseReturnValue:
    visit = current_visit()
    with visit.database.read() as connection:
        drawn = review.draw_sample(connection)
    with visit.database.write() as connection:
        # A colleague, or a second click, may have drawn one meanwhile.
        if not review.left_to_audit(connection, known_person(), visit.now):
            review.extend_sample(connection, drawn, visit.now)
    return redirect(url_for(".audit", exhausted=None if drawn else 1), 303)


@routes.get("/audit/results")
def results() -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        audited = review.audited_headlines(connection)
    return page("audit.html", results=audit_results(audited, visit.config.negative))


def _same_page(**changes: object) -> ResponseReturnValue:
    return redirect(local_address(request.path + here(**changes)), 303)


def _labellable(connection: Connection, headline_id: int) -> Headline:
    headline = find_headline(connection, headline_id)
    if headline is None or headline.emotion is None:
        raise InputError("that headline is not stored, is pruned, or is not in Arabic")
    return headline


def _may_audit(connection: Connection, headline: Headline, person: str) -> bool:
    """An audit may go back to a headline that it drew, but never to one chosen by hand."""
    left = review.left_to_audit(connection, person, current_visit().now)
    return headline.id in left or bool(
        labels.label_by(connection, headline.story, person, audit=True)
    )


def _skipped() -> list[int]:
    ids = request.args.getlist("skip", type=int)[-MOST_SKIPPED:]
    return [each for each in ids if 0 < each < MAX_NUMBER]
