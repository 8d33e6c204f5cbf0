"""The `backtest` and `silence` commands."""

from typing import Annotated, Literal

import typer

from monitor.cli.opening import opened, read_config
from monitor.cli.options import ConfigPath, duration_of
from monitor.core.clock import utc_now
from monitor.core.errors import InputError

commands = typer.Typer()
silence = typer.Typer(help="Add, list and end silences. Alerts are still recorded, but not sent.")
commands.add_typer(silence, name="silence", rich_help_panel="Alerts", no_args_is_help=True)


@commands.command(rich_help_panel="Alerts")
def backtest(
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Default: every rule.")] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="A date, or an age such as 30d. Default: all history."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="The last day.")] = None,
    suggest: Annotated[
        float | None,
        typer.Option(metavar="N", min=0, help="Find thresholds that fire at most N times a week."),
    ] = None,
    layout: Annotated[
        Literal["table", "jsonl"],
        typer.Option("--format", help="With jsonl, one line for each message that would be sent."),
    ] = "table",
    config: ConfigPath = None,
) -> None:
    """Replay stored history and show what the rules would have told. Nothing is sent."""
    from monitor.alerts.backtest import Backtest
    from monitor.archive.filters import Period
    from monitor.cli.backtest_output import print_episodes, print_messages, print_suggestion
    from monitor.cli.terminal import say
    from monitor.config.base import require_known
    from monitor.ingest.grouping import group_all_waiting

    settings = read_config(config)
    if suggest is not None and layout == "jsonl":
        raise InputError("--suggest prints settings and no messages, so it has no --format jsonl")
    period = Period.read(since, until, settings.timezone, utc_now())
    with opened(settings, create=False) as (database, settings):
        if rule:
            require_known("rule", rule, [each.name for each in settings.rules])
        rules = [each for each in settings.rules if rule in (None, each.name)]
        if not rules:
            raise InputError("the config has no rules to replay")
        group_all_waiting(database)
        with database.read() as connection:
            replay = Backtest.of_stored(connection, settings, period.start, period.end)
            if suggest is None:
                (print_messages if layout == "jsonl" else print_episodes)(replay, rules)
                return
            for each in rules:
                print_suggestion(replay, each, suggest)
                say()


@silence.command()
def add(
    length: Annotated[
        str, typer.Option("--for", metavar="DURATION", help="How long it lasts, such as 2h.")
    ] = "2h",
    rule: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A rule, feed-failing or feed-silent. Default: all."),
    ] = None,
    outlet: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this outlet's feed and per-outlet alerts."),
    ] = None,
    reason: Annotated[str, typer.Option(help="For whoever reads the list.")] = "",
    config: ConfigPath = None,
) -> None:
    """Send nothing for a while. An alert still firing afterwards is sent then."""
    from monitor.config.base import require_known
    from monitor.store.episodes import add_silence
    from monitor.wording.notices import local_time

    now = utc_now()
    with opened(read_config(config)) as (database, settings):
        if rule is not None:
            require_known("rule", rule, list(settings.silenceable))
        if outlet is not None:
            (outlet,) = settings.as_feeds_spell([outlet])
            require_known("outlet", outlet, sorted({feed.outlet for feed in settings.feeds}))
            if rule and not settings.silenceable[rule]:
                raise InputError(
                    f"rule {rule!r} is not per_outlet, so --outlet would silence nothing"
                )
        ends = now + duration_of("--for", length)
        with database.write() as connection:
            number = add_silence(connection, rule, outlet, reason, now, ends)
    typer.echo(f"Silence {number} lasts until {local_time(ends, settings.timezone)}.")


@silence.command("list")
def list_silences(config: ConfigPath = None) -> None:
    """List the silences in force."""
    from monitor.cli.status import print_silences

    with opened(read_config(config)) as (database, settings), database.read() as connection:
        print_silences(connection, settings, utc_now())


@silence.command()
def end(
    number: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62)],
    config: ConfigPath = None,
) -> None:
    """End a silence now."""
    from monitor.store.episodes import end_silence

    with opened(read_config(config)) as (database, _), database.write() as connection:
        if not end_silence(connection, number, utc_now()):
            raise InputError(f"no silence {number} is in force; see `news-monitor silence list`")
    typer.echo(f"Silence {number} has ended.")
