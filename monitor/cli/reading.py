"""The `report` and `serve` commands."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.cli.opening import opened, read_config
from monitor.cli.options import ConfigPath
from monitor.core.clock import DAY, local_day, utc_now
from monitor.core.errors import InputError, StoreError
from monitor.core.period import checked_days, parse_day

commands = typer.Typer()

RECOUNT_SECONDS = 60


@commands.command(rich_help_panel="Read")
def report(
    day: Annotated[
        str | None,
        typer.Option(
            "--date", "--from", metavar="YYYY-MM-DD", help="The (first) day. Default: yesterday."
        ),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The last day of a range.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="An .html, .md, .json or .csv file. Default: print Markdown."
        ),
    ] = None,
    language: Annotated[
        Literal["en", "ar"] | None,
        typer.Option(case_sensitive=False, help="Default: the config's."),
    ] = None,
    issued: Annotated[
        bool, typer.Option("--issued", help="The report as the daemon issued it, not a recount.")
    ] = False,
    config: ConfigPath = None,
) -> None:
    """Write the report of a day or a range of days."""
    from monitor.files.output import write_whole
    from monitor.ingest.grouping import group_all_waiting
    from monitor.reports.build import build_report, issued_report
    from monitor.reports.render import format_of, render_report

    settings, now = read_config(config), utc_now()
    extension = format_of(out) if out else ".md"
    today = local_day(now, settings.timezone)
    first = parse_day(day or to or str(today - DAY))
    days = checked_days(first, parse_day(to) if to else first)
    if first > today:
        raise InputError(f"{first} has not begun in {settings.timezone}")
    with opened(settings) as (database, settings):
        group_all_waiting(database)
        with database.read() as connection:
            found = (
                issued_report(connection, days)
                if issued
                else build_report(connection, settings, days, now)
            )
    if found is None:
        raise InputError(f"no report of {days.name} has been issued; leave out --issued")
    content = render_report(found, extension, language or settings.language)
    if out:
        write_whole(out, content)
    else:
        sys.stdout.buffer.write(content)
    if not found.total:
        typer.echo(f"no labelled headlines are stored for {days.name}", err=True)


@commands.command(rich_help_panel="Run")
def serve(
    host: Annotated[
        str | None, typer.Option(help="Any address but loopback needs a token in the config.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65_535, help="0 picks a free one.")] = None,
    config: ConfigPath = None,
) -> None:
    """Serve the dashboard and the API, without polling."""
    from monitor.alerts.watchlists import with_stored_watchlists
    from monitor.ingest.grouping import group_all_waiting
    from monitor.store.database import open_database
    from monitor.store.tallies import cache_tallies
    from monitor.web.server import serving

    loaded = read_config(config)
    chosen = {name: value for name, value in (("host", host), ("port", port)) if value is not None}
    settings = loaded.model_copy(update={"web": loaded.web.model_copy(update=chosen)})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_database(settings.database) as database,
        serving(database, lambda: settings) as url,
    ):
        typer.echo(url)
        while True:
            # Serving goes on while the database is down, and the pages report the outage.
            with suppress(StoreError):
                group_all_waiting(database)
                scopes = with_stored_watchlists(database, settings).counted_scopes
                cache_tallies(database, scopes, settings.timezone, utc_now())
            time.sleep(RECOUNT_SECONDS)
