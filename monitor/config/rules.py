"""Alert rules and watchlists."""

import re
from datetime import timedelta
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from monitor.config.base import (
    AnyCase,
    Duration,
    Emotions,
    Name,
    PositiveDuration,
    Section,
    suggestion,
)
from monitor.core.kinds import SCALES, SHARE_UNITS, Scale
from monitor.core.query import Not, all_of, any_term
from monitor.core.selection import Scope
from monitor.core.share import is_wanted
from monitor.query.errors import QueryError
from monitor.query.reading import read_query
from monitor.text.normalise import normalise

FEED_FAILING: Final = "feed-failing"
FEED_SILENT: Final = "feed-silent"
MAX_WINDOW = timedelta(days=2)
MAX_TERMS = 200


def _has_a_word(term: str) -> str:
    if not normalise(term):
        raise ValueError("a term needs at least one letter or digit")
    return term


def _split_at_commas(written: object) -> object:
    """Split terms that share one pair of quotes, since as a phrase they would never occur."""
    terms = [written] if isinstance(written, str) else written
    if not isinstance(terms, list | tuple) or not all(isinstance(term, str) for term in terms):
        return written
    return [part for term in terms for part in re.split("[,،;؛]", term) if part.strip()]


def _number_or_auto(written: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(written.strip().lower() if isinstance(written, str) else written)
    except ValidationError:
        raise ValueError('must be a number above 0, or "auto"') from None


Threshold = Annotated[float, Field(gt=0)]
WrittenTerm = Annotated[Name, AfterValidator(_has_a_word)]
Terms = Annotated[
    tuple[WrittenTerm, ...], BeforeValidator(_split_at_commas), Field(max_length=MAX_TERMS)
]


def _readable(query: str) -> str:
    try:
        read_query(query)
    except QueryError as error:
        raise ValueError(str(error)) from None
    return query


class Watchlist(Section):
    """A headline must match `query`, hold one of `include`, and hold none of `exclude`."""

    name: Name
    query: Annotated[str, AfterValidator(_readable)] | None = None
    include: Terms = ()
    exclude: Terms = ()
    alert: bool = False

    @property
    def scope(self) -> Scope:
        written, excluded = read_query(self.query) if self.query else None, any_term(self.exclude)
        return Scope(query=all_of([written, any_term(self.include), excluded and Not(excluded)]))

    @model_validator(mode="after")
    def _check_subject(self) -> Self:
        if not self.query and not self.include:
            raise ValueError("a watchlist needs a query, or terms in include")
        return self


class Rule(Section):
    name: Name
    kind: Annotated[str, AnyCase] = "share"
    window: PositiveDuration = timedelta(minutes=90)
    warning: Annotated[Threshold | Literal["auto"] | None, WrapValidator(_number_or_auto)] = None
    critical: Threshold | None = None
    clear: Threshold | None = None
    per_week: float = Field(default=6, ge=0.1, le=100)
    min_headlines: int = Field(default=20, ge=1)
    hold: Duration = timedelta(0)
    remind_every: PositiveDuration | None = None
    update_every: PositiveDuration = timedelta(hours=3)
    baseline: PositiveDuration = timedelta(days=7)
    emotions: Emotions | None = None
    per_outlet: bool = False
    outlets: tuple[Name, ...] = ()
    exclude_outlets: tuple[Name, ...] = ()
    sections: Terms = ()
    exclude_sections: Terms = ()
    watchlist: Name | None = None
    webhooks: tuple[Name, ...] | None = None

    @property
    def scale(self) -> Scale:
        return SCALES[self.kind]

    @property
    def counts_mentions(self) -> bool:
        """Whether headlines that have no emotion count, which they never do towards a share."""
        return is_wanted(None, self.emotions or ()) and self.scale.unit not in SHARE_UNITS

    @property
    def sets_own_thresholds(self) -> bool:
        return self.warning == "auto"

    @property
    def warn_at(self) -> float:
        if isinstance(self.warning, float | int):
            return self.warning
        return self.scale.warning if self.critical is None else self.critical

    @property
    def clear_below(self) -> float:
        return self.clear or round(self.warn_at * self.scale.clear, 2) or self.warn_at

    @model_validator(mode="before")
    @classmethod
    def _apply_kind(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        kind = str(written.get("kind", "share")).strip().lower()
        if kind not in SCALES:
            raise ValueError(f"there is no kind {kind!r}; {suggestion(kind, list(SCALES))}")
        if refused := [key for key in SCALES[kind].refused if written.get(key)]:
            raise ValueError(f"{refused[0]} cannot be set for a rule of kind {kind!r}")
        return {**SCALES[kind].defaults, **written}

    @model_validator(mode="after")
    def _check_thresholds(self) -> Self:
        if self.name in (FEED_FAILING, FEED_SILENT):
            raise ValueError(f"the name {self.name!r} belongs to a built-in alert")
        if self.kind == "watchlist" and not self.watchlist:
            raise ValueError("a rule of kind 'watchlist' needs a watchlist")
        if self.window > MAX_WINDOW:
            raise ValueError("window may be at most 2d, the life of a story")
        if self.sets_own_thresholds and self.scale.unit != "share":
            raise ValueError('only a share rule can have warning = "auto"')
        if self.sets_own_thresholds and (self.critical or self.clear):
            raise ValueError('warning = "auto" also sets critical and clear, so leave them out')
        if self.scale.unit == "share" and max(self.warn_at, self.critical or 0) > 1:
            raise ValueError("a share lies between 0 and 1: write 47% as 0.47")
        if self.warn_at < self.scale.lowest:
            raise ValueError(
                f"the thresholds of a {self.kind} rule are not shares:"
                f" its usual warning is {self.scale.warning:g}"
            )
        if self.critical is not None and self.critical < self.warn_at:
            raise ValueError("critical must not be below warning")
        if self.clear_below > self.warn_at:
            raise ValueError("clear must not be above warning")
        if self.scale.unit == "times normal" and self.baseline < timedelta(days=3):
            raise ValueError(f"a {self.kind} rule needs a baseline of at least 3d")
        return self


DEFAULT_RULES = (
    Rule(name="negative-share", warning="auto"),
    Rule(name="major-events", kind="event"),
)
