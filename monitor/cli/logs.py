"""Logging to standard error: readable on a terminal, JSON elsewhere."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor

# httpx logs whole URLs, and a webhook's is a secret. The scheduler reports every overlapping tick.
QUIETENED = {
    "httpx": logging.ERROR,
    "httpcore": logging.ERROR,
    "apscheduler": logging.ERROR,
    "alembic": logging.WARNING,
    "psycopg": logging.ERROR,
}


def configure_logging(level: int = logging.INFO) -> None:
    shared: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
        # Tracebacks are plain, because richer ones print local variables, which may be secret.
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        [*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    rendering: list[Processor] = [structlog.processors.JSONRenderer(ensure_ascii=False)]
    if sys.stderr.isatty():
        plain = structlog.dev.plain_traceback
        rendering = [
            _quote_control_characters,
            structlog.dev.ConsoleRenderer(exception_formatter=plain),
        ]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("monitor").setLevel(level)
    for name, quiet in QUIETENED.items():
        logging.getLogger(name).setLevel(quiet)


def _quote_control_characters(_: object, __: str, event: EventDict) -> EventDict:
    return {
        key: repr(value)
        if isinstance(value, str) and key != "exception" and not value.isprintable()
        else value
        for key, value in event.items()
    }
