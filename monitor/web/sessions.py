"""Staying signed in, by Flask's session cookie."""

from contextlib import suppress
from datetime import timedelta
from secrets import randbits

from flask import Flask, request, session
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import URLSafeTimedSerializer

from monitor.core.errors import ConfigError
from monitor.store.sign_outs import is_signed_out, record_sign_out
from monitor.web.visit import current_visit

LIFETIME = timedelta(days=30)


class TokenSessions(SecureCookieSessionInterface):
    """Signs cookies with the token, so that they survive a restart and end when it changes."""

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        # An unreadable token is reported later, by the guard, which can answer with a page.
        with suppress(ConfigError):
            if token := current_visit().config_file.web.token.reveal():
                return URLSafeTimedSerializer(token, salt="session")
        return None

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return (request.origin or "").startswith("https:")


def use_sessions(app: Flask) -> None:
    app.session_interface = TokenSessions()
    app.config.update(
        PERMANENT_SESSION_LIFETIME=LIFETIME,
        SESSION_COOKIE_NAME="news_monitor_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
    )


def begin_session() -> None:
    session.permanent = True
    session["id"] = randbits(63)


def in_session() -> bool:
    if "id" not in session:
        return False
    with current_visit().database.read() as connection:
        return not is_signed_out(connection, session["id"])


def end_session() -> None:
    """The session's id is stored, so that a copy of its cookie stops working too."""
    if in_session():
        visit = current_visit()
        with visit.database.write() as connection:
            record_sign_out(connection, session["id"], visit.now, LIFETIME)
        session.clear()
