"""The `run`, `demo`, `init`, `check` and `status` commands."""

import gc
import sys
from typing import Annotated

import typer

from monitor.cli.opening import read_config
from monitor.cli.options import ConfigPath
from monitor.core.clock import utc_now
from monitor.core.errors import InputError
from monitor.core.resources import DEFAULT_CONFIG

commands = typer.Typer()


@commands.command(rich_help_panel="Run")
def run(
    once: Annotated[
        bool,
        typer.Option("--once", help="Poll every feed now, alert, issue the due reports, and exit."),
    ] = False,
    config: ConfigPath = None,
) -> None:
    """Start the daemon. SIGHUP reloads the config."""
    import asyncio

    from monitor.cli.logs import configure_logging

    configure_logging()
    if once:
        from monitor.daemon.once import run_once

        run_once(read_config(config))
    else:
        from monitor.daemon.service import Service

        # Commands put off collecting garbage to be quick. The daemon has to stay small.
        gc.set_threshold(700)
        # Searching the imported modules for garbage again and again would slow every page.
        gc.freeze()
        asyncio.run(Service(lambda: read_config(config)).run())


@commands.command(rich_help_panel="Run")
def demo(
    stay: Annotated[
        bool | None,
        typer.Option(help="Keep the dashboard open until Ctrl-C. Default: only on a terminal."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65_535, help="The dashboard's port; 0 picks a free one.")
    ] = 0,
) -> None:
    """Show the real daemon at work on sample feeds, offline, with a throw-away database."""
    import logging

    from monitor.cli.logs import configure_logging
    from monitor.cli.terminal import say
    from monitor.demo.tour import run_tour

    configure_logging(logging.ERROR)
    interactive = sys.stdout.isatty()
    run_tour(port, say, stay=interactive if stay is None else stay, open_browser=interactive)


@commands.command(rich_help_panel="Run")
def init(config: ConfigPath = None) -> None:
    """Write a commented config. An existing file is never overwritten."""
    from monitor.config import find_config
    from monitor.config.load import LOCAL_CONFIG
    from monitor.files.output import write_whole

    path = find_config(config) or LOCAL_CONFIG
    if path.exists():
        raise InputError(f"{path} already exists; name another file with --config")
    write_whole(path, DEFAULT_CONFIG.read_bytes())
    typer.echo(f"Wrote {path}. Edit it, then try it with `news-monitor check`.")


@commands.command(rich_help_panel="Run")
def check(
    notify: Annotated[
        bool, typer.Option("--notify", help="Also send a test message to each destination.")
    ] = False,
    config: ConfigPath = None,
) -> None:
    """Test the config, the database, the model and each feed."""
    import asyncio

    from monitor.cli.terminal import say
    from monitor.config import find_config
    from monitor.daemon.check import CheckResult
    from monitor.daemon.check import check as try_everything

    settings = read_config(config)
    results = [CheckResult("ok", "config", str(find_config(config) or "the built-in one"))]
    results += asyncio.run(try_everything(settings, notify))
    for result in results:
        colour = {"ok": "", "note": "yellow", "FAILED": "red"}[result.verdict]
        say(f"{result.verdict:<7}{result.subject}: {result.detail}", colour)
    if any(result.verdict == "FAILED" for result in results):
        raise typer.Exit(1)


@commands.command(rich_help_panel="Run")
def status(config: ConfigPath = None) -> None:
    """Show feeds, current shares, alerts and undelivered messages."""
    from monitor.cli.status import print_status
    from monitor.store.database import open_database

    settings = read_config(config)
    with open_database(settings.database) as database:
        database.verify(quick=True)
        print_status(database, settings, utc_now())
