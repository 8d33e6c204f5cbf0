"""The config's sections. docs/config.md describes every key."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from monitor.config.base import (
    AnyCase,
    Emotions,
    Name,
    PathBesideConfig,
    PositiveDuration,
    Secret,
    Section,
    WebAddress,
    Zone,
    beside_config,
    suggestion,
)
from monitor.config.rules import DEFAULT_RULES, FEED_FAILING, FEED_SILENT, Rule, Watchlist
from monitor.core.clock import DAY, local_day
from monitor.core.emotions import NEGATIVE
from monitor.core.errors import ConfigError
from monitor.core.feed import Feed, shown_address, told_apart
from monitor.core.resources import SQLITE_PREFIX
from monitor.core.schedule import Schedule
from monitor.core.selection import EVERYTHING, Scope
from monitor.net.links import is_web_address
from monitor.text.normalise import normalise
from monitor.text.outlets import outlet_key
from monitor.wording.i18n import Language

EMAIL_DESTINATION = "email"

# Each kind names a module in monitor/notify/channels.
WebhookKind = Literal["slack", "json", "apprise"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
EmailAddress = Annotated[str, Field(pattern=r"^[^@\s,;]+@[^@\s,;]+$")]


def _revealed_address(secret: Secret, what: str) -> str | None:
    url = secret.reveal()
    if url is not None and not is_web_address(url):
        raise ConfigError(f"{what} is not an address that starts with http:// or https://")
    return url


class ConfiguredFeed(Section, Feed, frozen=True):
    outlet: Name
    url: WebAddress = Field(repr=False)
    section: Name | None = None
    timezone: Zone | None = None
    silent_after: PositiveDuration | None = None


class Polling(Section):
    interval: PositiveDuration = timedelta(minutes=5)
    timeout: PositiveDuration = timedelta(seconds=30)
    connections_per_host: int = Field(default=4, ge=1, le=64)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.interval, self.timeout)


class Health(Section):
    failing_after: PositiveDuration = timedelta(hours=1)
    silent_after: PositiveDuration = timedelta(days=2)
    webhooks: tuple[Name, ...] | None = None
    heartbeat_url: Secret = Secret()

    def heartbeat(self) -> str | None:
        return _revealed_address(self.heartbeat_url, "the heartbeat URL")


class Webhook(Section):
    name: Name
    kind: Annotated[WebhookKind, AnyCase] = "slack"
    url: Secret = Secret()
    signing_key: Secret = Secret()
    language: Annotated[Language, AnyCase] | None = None

    def address(self) -> str | None:
        """The secret URL, or None while it is not set."""
        if self.kind == "apprise":
            return self.url.reveal()
        return _revealed_address(self.url, f"the URL of webhook {self.name!r}")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url == Secret():
            raise ValueError("set url, url_env or url_file")
        if self.name == EMAIL_DESTINATION:
            raise ValueError(f"the name {self.name!r} is kept for e-mail")
        if self.kind == "apprise" and self.signing_key != Secret():
            raise ValueError("Apprise cannot sign its requests; remove signing_key")
        return self


class Reports(Section):
    enabled: bool = True
    at: time = time(7)
    weekly_on: Annotated[Weekday, AnyCase] | None = None
    folder: PathBesideConfig = Field(default=Path("reports"), validate_default=True)
    webhooks: tuple[Name, ...] | None = None

    def last_day_due(self, now: datetime, zone: ZoneInfo) -> date:
        """The latest day whose report's time has come."""
        today = local_day(now, zone)
        its_time = datetime.combine(today, self.at, zone).timestamp() <= now.timestamp()
        return today - (1 if its_time else 2) * DAY

    @field_validator("at", mode="before")
    @classmethod
    def _pad_the_hour(cls, written: object) -> object:
        if isinstance(written, int | float):
            raise ValueError('write a time of day such as "07:00"')
        return written.strip().zfill(5) if isinstance(written, str) else written


class Email(Section):
    host: Name
    port: int | None = Field(default=None, ge=1, le=65_535)
    security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    username: str | None = None
    password: Secret = Secret()
    sender: EmailAddress
    to: tuple[EmailAddress, ...] = Field(min_length=1)
    alerts: bool = False


class Web(Section):
    enabled: bool = True
    host: Name = "127.0.0.1"
    port: int = Field(default=8750, ge=0, le=65_535)
    token: Secret = Secret()
    proxy: Annotated[str, AfterValidator(lambda written: str(ip_address(written)))] = "127.0.0.1"


class Config(Section):
    database: str = Field(default=f"{SQLITE_PREFIX}monitor.db", validate_default=True, repr=False)
    timezone: Zone = ZoneInfo("Asia/Riyadh")
    language: Annotated[Language, AnyCase] = "en"
    negative: Emotions = NEGATIVE
    model: PathBesideConfig | None = None
    public_url: WebAddress | None = None
    polling: Polling = Polling()
    health: Health = Health()
    reports: Reports = Field(default={}, validate_default=True)
    email: Email | None = None
    web: Web = Web()
    feeds: tuple[ConfiguredFeed, ...] = ()
    watchlists: tuple[Watchlist, ...] = ()
    alerts: tuple[Rule, ...] = DEFAULT_RULES
    webhooks: tuple[Webhook, ...] = ()

    @property
    def rules(self) -> list[Rule]:
        """Those in `alerts`, and one for each watchlist that has `alert` on."""
        taken = {FEED_FAILING, FEED_SILENT, *(rule.name for rule in self.alerts)}
        switched_on = [
            Rule(
                name=f"watchlist {name}"[:100] if name in taken else name,
                kind="watchlist",
                watchlist=name,
            )
            for name in (watchlist.name for watchlist in self.watchlists if watchlist.alert)
        ]
        return [*self.alerts, *switched_on]

    @property
    def silenceable(self) -> dict[str, bool]:
        """The names that a silence can have as its rule, and whether each alerts per outlet."""
        per_outlet = {rule.name: rule.per_outlet for rule in self.rules}
        return per_outlet | {FEED_FAILING: True, FEED_SILENT: True}

    def scope_of(self, rule: Rule) -> Scope:
        watched = next((w.scope for w in self.watchlists if w.name == rule.watchlist), EVERYTHING)
        return replace(
            watched,
            outlets=self.as_feeds_spell(rule.outlets),
            exclude_outlets=self.as_feeds_spell(rule.exclude_outlets),
            sections=rule.sections,
            exclude_sections=rule.exclude_sections,
        )

    @property
    def counted_scopes(self) -> list[Scope]:
        """The scopes whose daily counts are worth keeping."""
        return [EVERYTHING, *(watchlist.scope for watchlist in self.watchlists)]

    def as_feeds_spell(self, outlets: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._outlet_spellings.get(outlet_key(name), name) for name in outlets)

    @cached_property
    def _outlet_spellings(self) -> dict[str, str]:
        return {outlet_key(feed.outlet): feed.outlet for feed in self.feeds}

    def routed_to(self, names: tuple[str, ...] | None) -> list[Webhook]:
        """The named webhooks, or all if none is named, leaving out those with no URL set."""
        named = [hook for hook in self.webhooks if names is None or hook.name in names]
        return [hook for hook in named if hook.url.file or hook.url.reveal()]

    def alerts_by_email(self, names: tuple[str, ...] | None) -> list[str]:
        """The e-mail destination, if it is named, or if none is and it asks for alerts."""
        wanted = self.email and (self.email.alerts if names is None else EMAIL_DESTINATION in names)
        return [EMAIL_DESTINATION] if wanted else []

    @field_validator("database")
    @classmethod
    def _locate_database(cls, url: str, info: ValidationInfo) -> str:
        path = url.removeprefix(SQLITE_PREFIX)
        if path != url and path not in ("", ":memory:"):
            return f"{SQLITE_PREFIX}{beside_config(path, info)}"
        if url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
            return url
        raise ValueError("write sqlite:///FILE or postgresql://USER@HOST/DATABASE")

    @field_validator("feeds")
    @classmethod
    def _spell_each_outlet_one_way(
        cls, feeds: tuple[ConfiguredFeed, ...]
    ) -> tuple[ConfiguredFeed, ...]:
        first = {outlet_key(feed.outlet): feed.outlet for feed in reversed(feeds)}
        return told_apart(
            f.model_copy(update={"outlet": first[outlet_key(f.outlet)]}) for f in feeds
        )

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        _once_each("rule", (rule.name for rule in self.alerts))
        _once_each("webhook", (hook.name for hook in self.webhooks))
        _once_each("watchlist", (watchlist.name for watchlist in self.watchlists))
        urls = Counter(feed.url for feed in self.feeds)
        _once_each("feed", (shown_address(feed.url) for feed in self.feeds if urls[feed.url] > 1))

        webhooks = [hook.name for hook in self.webhooks] + [EMAIL_DESTINATION] * bool(self.email)
        outlets = sorted({feed.outlet for feed in self.feeds})
        sections = {normalise(feed.section) for feed in self.feeds if feed.section}
        _all_known("health", "webhook", self.health.webhooks, webhooks)
        _all_known("reports", "webhook", self.reports.webhooks, webhooks)
        for rule in self.alerts:
            where = f"rule {rule.name!r}"
            _all_known(where, "webhook", rule.webhooks, webhooks)
            if outlets:
                named = self.as_feeds_spell(rule.outlets + rule.exclude_outlets)
                _all_known(where, "outlet", named, outlets)
            _no_near_miss(where, rule.sections + rule.exclude_sections, sections)
            if rule.watchlist:
                _all_known(where, "watchlist", [rule.watchlist], [w.name for w in self.watchlists])
        return self


def _once_each(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {what} {name!r} is listed {count} times")


def _no_near_miss(where: str, names: Iterable[str], sections: set[str]) -> None:
    """Refuse a likely misspelling of a feed's section. Any other name may be an item's tag."""
    named = {normalise(name) for name in names}
    for name in sorted(named - sections):
        if meant := get_close_matches(name, sections - named, n=1, cutoff=0.85):
            raise ValueError(f"{where} names the section {name!r}; did you mean {meant[0]!r}?")


def _all_known(where: str, what: str, names: Iterable[str] | None, known: list[str]) -> None:
    for name in names or ():
        if name not in known:
            if (what, name) == ("webhook", EMAIL_DESTINATION):
                raise ValueError(f"{where} names {name!r}, but there is no [email] section")
            raise ValueError(
                f"{where} names the unknown {what} {name!r}; {suggestion(name, known)}"
            )
