"""The name under which a person labels and changes things. It is not an account."""

from flask import Blueprint, Response, after_this_request, redirect, request
from flask.typing import ResponseReturnValue

from monitor.store.labels import known_spelling
from monitor.web.access import local_address
from monitor.web.visit import current_visit, page, remember

COOKIE = "person"
MAX_NAME = 60

routes = Blueprint("people", __name__)


@routes.app_template_global()
def known_person() -> str:
    """The name that this browser remembers, or nothing."""
    return tidy(request.cookies.get(COOKIE, ""))[:MAX_NAME]


def acting_person() -> str:
    """The name typed into the form, which is then remembered, else the known one."""
    typed = tidy(request.form.get("person", ""))[:MAX_NAME]
    if not typed:
        return known_person()
    with current_visit().database.read() as connection:
        name = known_spelling(connection, typed)

    @after_this_request
    def keep(response: Response) -> Response:
        remember(response, COOKIE, name)
        return response

    return name


def name_mistakes(person: str) -> dict[str, str]:
    _ = current_visit().say.gettext
    return {} if person else {"person": _("Give your name, so that others see who did this.")}


@routes.post("/person")
def introduce() -> ResponseReturnValue:
    back = request.form.get("back", "")
    if not acting_person():
        return page("person.html", back=back), 400
    return redirect(local_address(back), 303)


def tidy(typed: str) -> str:
    """One line, without control characters."""
    return "".join(filter(str.isprintable, " ".join(typed.split())))
