"""Who may read and write: the token, the Host header, and requests from other sites' pages."""

import hmac
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import quote, unquote, urlsplit

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized

from monitor.config import Config
from monitor.core.errors import ConfigError
from monitor.web.guesses import WINDOW
from monitor.web.sessions import begin_session, end_session, in_session
from monitor.web.visit import current_visit, page

READING = ("GET", "HEAD", "OPTIONS")
OPEN_ENDPOINTS = ("static", "stylesheet", "access.sign_in")
FEED_ENDPOINT = "calm.feed"
SHORTEST_PUBLIC_TOKEN = 16

routes = Blueprint("access", __name__)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def required_token(config: Config, listening_on: str) -> str | None:
    token = config.web.token.reveal()
    if token is None and not is_loopback(listening_on):
        raise ConfigError(
            f"the dashboard would listen on {listening_on}, which others can reach: "
            "set token, token_env or token_file under [web]"
        )
    if token is None and (config.web.token.env or config.web.token.file):
        raise ConfigError("the dashboard's token is named under [web], but is empty or not set")
    addresses = (listening_on, urlsplit(config.public_url or "").hostname or listening_on)
    if token and len(token) < SHORTEST_PUBLIC_TOKEN and not all(map(is_loopback, addresses)):
        raise ConfigError(
            f"others can reach the dashboard, so its token needs at least {SHORTEST_PUBLIC_TOKEN}"
            " characters: make one with `openssl rand -hex 24`, and set it under [web]"
        )
    return token


def feed_key() -> str | None:
    """A key for the calm feed alone, because news readers do not keep addresses secret."""
    token = _token()
    return token and hmac.new(token.encode(), b"feed", "sha256").hexdigest()[:32]


@routes.before_app_request
def guard() -> ResponseReturnValue | None:
    token = _token()
    # Another site could point its name at 127.0.0.1, and its pages could then read ours.
    if token is None and not is_loopback(_hostname(request.host)):
        abort(403, "Without a token, the dashboard answers only to localhost.")
    if request.method not in READING and not _from_our_own_page():
        abort(403, "This request came from another site's page.")
    if token is None or request.endpoint in OPEN_ENDPOINTS or _authorised(token):
        return None
    if "text/html" in request.headers.get("Accept", ""):
        return page("sign_in.html", mistake=None, back=_interrupted_page()), 401
    raise Unauthorized("Send the token.", www_authenticate=WWWAuthenticate("bearer"))


@routes.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    token, back = _token(), request.form.get("back", "/")
    _ = current_visit().say.gettext
    try:
        if not _is_right(request.form.get("token", "").strip(), token):
            return page("sign_in.html", mistake=_("That is not the token."), back=back), 401
    except TooManyRequests as refusal:
        return page("sign_in.html", mistake=refusal.description, back=back), 429
    begin_session()
    return redirect(local_address(back), 303)


@routes.get("/sign-in")
def signed_in_already() -> ResponseReturnValue:
    return redirect(local_address("/"), 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    end_session()
    return redirect(local_address("/"), 303)


def local_address(path: str) -> str:
    """A path within the dashboard, whatever was asked for."""
    return url_for("pages.now") + quote(path.lstrip("/").rstrip("?"), safe="/?&=%+")


def _token() -> str | None:
    visit = current_visit()
    return required_token(visit.config_file, visit.site.host)


def _authorised(token: str) -> bool:
    sent = request.authorization
    return (
        in_session()
        or (request.endpoint == FEED_ENDPOINT and _same(request.args.get("key"), feed_key()))
        or _is_right(sent.token or sent.password if sent else None, token)
    )


def _is_right(guess: str | None, token: str | None) -> bool:
    """Raises TooManyRequests, whether it is right or not, if its sender is guessing too fast."""
    visit, right, sender = current_visit(), _same(guess, token), request.remote_addr or ""
    if guess and not visit.site.guesses.admit(sender, guess, right=right, now=visit.now):
        advice = visit.say.gettext("Too many wrong tokens have been tried. Wait a minute.")
        raise TooManyRequests(advice, retry_after=WINDOW.seconds)
    return right


def _interrupted_page() -> str:
    """Where to go on after signing in. A form cannot be sent again, so its page is shown again."""
    if request.method == "GET":
        return request.full_path
    with suppress(ValueError):
        source = urlsplit(request.referrer or "")
        return f"{unquote(source.path).removeprefix(request.script_root)}?{source.query}"
    return "/"


def _from_our_own_page() -> bool:
    """No page can forge these headers. Browsers send Sec-Fetch-Site only to HTTPS or loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    public = urlsplit(current_visit().config_file.public_url or "")
    ours = (
        f"http://{request.host}",
        f"https://{request.host}",
        f"{public.scheme}://{public.netloc}",
    )
    return request.origin in ours


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _same(given: str | None, expected: str | None) -> bool:
    return bool(given and expected and hmac.compare_digest(given.encode(), expected.encode()))
