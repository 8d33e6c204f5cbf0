"""What every request starts from: the store, the config, the time and the reader's language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, get_args

from flask import Response, current_app, g, render_template, request

from monitor.alerts.watchlists import with_stored_watchlists
from monitor.config import Config
from monitor.core.clock import local_day
from monitor.store.database import Database
from monitor.web.guesses import Guesses
from monitor.wording.i18n import Language
from monitor.wording.speaker import Speaker

PREFERENCES = {"lang": get_args(Language), "theme": ("auto", "light", "dark")}
COOKIE_SECONDS = 365 * 86_400


@dataclass(frozen=True)
class Site:
    database: Database
    current_config: Callable[[], Config]
    clock: Callable[[], datetime]
    host: str
    guesses: Guesses = field(default_factory=Guesses)


@dataclass(frozen=True)
class Visit:
    """One config and one moment for the whole request, even across a reload."""

    site: Site
    config_file: Config
    """Without the stored watchlists, for what must work while the database is down."""
    now: datetime
    say: Speaker

    @cached_property
    def config(self) -> Config:
        return with_stored_watchlists(self.database, self.config_file)

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def today(self) -> date:
        return local_day(self.now, self.config.timezone)


def current_visit() -> Visit:
    if "visit" not in g:
        site: Site = current_app.extensions["site"]
        config = site.current_config()
        say = Speaker(preference("lang") or config.language, config.timezone)
        g.visit = Visit(site, config, site.clock(), say)
    visit: Visit = g.visit
    return visit


def preference(name: str) -> Any:
    """The choice in the address, else the remembered one, else None."""
    given = (request.args.get(name), request.cookies.get(name))
    return next((value for value in given if value in PREFERENCES[name]), None)


def page(template: str, /, **values: Any) -> str:
    visit = current_visit()
    shared = {"say": visit.say, "_": visit.say.gettext, "theme": preference("theme") or "auto"}
    return render_template(
        template, visit=visit, **{"links": None, "mistake": None, **shared, **values}
    )


def remember(response: Response, name: str, value: str) -> None:
    """Set a cookie for the dashboard alone, and not for whatever else shares its host."""
    path = request.script_root or "/"
    response.set_cookie(name, value, COOKIE_SECONDS, path=path, httponly=True, samesite="Lax")
