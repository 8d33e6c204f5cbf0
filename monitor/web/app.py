"""The Flask application: its routes, templates, headers and errors."""

from functools import cache
from pathlib import Path

import structlog
from flask import Flask, Response, request, session
from flask.typing import ResponseReturnValue
from jinja2 import FileSystemLoader
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from monitor.core.errors import InputError, MonitorError
from monitor.core.hashing import key_of
from monitor.reports import render
from monitor.web import (
    access,
    alert,
    api,
    calm,
    labelling,
    lists,
    pages,
    people,
    reports,
    silences,
    watchlists,
)
from monitor.web.links import here, way_back
from monitor.web.sessions import use_sessions
from monitor.web.visit import PREFERENCES, Site, page, remember

FOLDER = Path(__file__).parent
HEADERS = {
    # Charts take their sizes from style attributes; no script is inline.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
FOR_PROGRAMS = ("/api/", "/metrics", "/healthz", "/calm.atom")

log = structlog.get_logger()


def create_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    # Mending slashes takes a redirect, which behind a proxy would name the wrong scheme and host.
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    use_sessions(app)
    app.json.ensure_ascii = app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.loader = FileSystemLoader([FOLDER / "templates", render.TEMPLATES])
    render.equip(app.jinja_env)
    app.jinja_env.globals.update(here=here, way_back=way_back, style_version=key_of(_styles()))
    acting, reading = (
        (people, alert, silences, watchlists, labelling),
        (pages, lists, reports, calm),
    )
    for part in (access, *acting, *reading, api):
        app.register_blueprint(part.routes)
    app.add_url_rule("/style.css", "stylesheet", _stylesheet)
    app.after_request(_finish)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(MonitorError, _failure)
    return app


@cache
def _styles() -> str:
    return render.stylesheet() + (FOLDER / "static" / "dashboard.css").read_text(encoding="utf-8")


def _stylesheet() -> Response:
    # The stylesheet's address changes with its content, so it may be cached for good.
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(_styles(), mimetype="text/css", headers=headers)


def _finish(response: Response) -> Response:
    response.headers.update(HEADERS)
    # The Back button would show a stored page to whoever sits down after a sign-out.
    response.headers.setdefault("Cache-Control", "no-store" if session else "private, no-cache")
    for name, choices in PREFERENCES.items():
        if request.args.get(name) in choices and response.mimetype == "text/html":
            remember(response, name, request.args[name])
    return response


def _refusal(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if request.path.startswith(FOR_PROGRAMS):
        return {"error": error.description}, status, headers
    return page("error.html", status=status, cause=error.description), status, headers


def _failure(error: MonitorError) -> ResponseReturnValue:
    if isinstance(error, InputError):
        return _refusal(BadRequest(str(error)))
    # The cause may name a host or a file, which is for the operator.
    log.error("the dashboard cannot answer", cause=str(error))
    return _refusal(ServiceUnavailable("The database or the config is unusable; see the log."))
