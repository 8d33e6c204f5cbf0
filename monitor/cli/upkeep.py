"""The `reclassify`, `backup`, `copy` and `prune` commands."""

import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.opening import opened, read_config
from monitor.cli.options import ConfigPath, duration_of
from monitor.core.clock import DAY, local_day, utc_now
from monitor.core.errors import InputError
from monitor.core.progress import track

commands = typer.Typer()


@commands.command(rich_help_panel="Model")
def reclassify(config: ConfigPath = None) -> None:
    """Label stored history with the current model. Keeps corrections; safe to interrupt."""
    from monitor.emotion.classifier import Classifier
    from monitor.ingest import labelling
    from monitor.store.headlines import count_labelled_by_others
    from monitor.store.tallies import cache_tallies

    settings = read_config(config)
    classifier = Classifier(settings.model)
    with opened(settings) as (database, settings):
        with database.read() as connection:
            waiting = count_labelled_by_others(connection, classifier.version)
        batches = labelling.reclassify(database, classifier)
        moved = sum(track(batches, "Reclassifying", -(-waiting // labelling.RECLASSIFY_BATCH)))
        cache_tallies(database, settings.counted_scopes, settings.timezone, utc_now())
    typer.echo(f"{moved:,} headlines moved to model {classifier.version}.")


@commands.command(rich_help_panel="Data")
def backup(
    file: Annotated[
        Path, typer.Argument(help="A new .db file, or a folder to put a dated one in.")
    ],
    config: ConfigPath = None,
) -> None:
    """Save the whole database as a SQLite file, consistently, while the daemon runs."""
    from monitor.store.backup import back_up, open_unmigrated
    from monitor.store.headlines import count_headlines

    # SIGTERM is treated as Ctrl-C, so that the partial file is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if file.is_dir() or not file.suffix:
        file /= f"monitor-{utc_now():%Y%m%dT%H%M%SZ}.db"
    with open_unmigrated(read_config(config).database) as database:
        back_up(database, file)
        with database.read() as connection:
            typer.echo(f"Saved {file}, with {count_headlines(connection):,} headlines.")


@commands.command(rich_help_panel="Data")
def copy(
    to: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An empty database. Default: the config's."),
    ] = None,
    backup_file: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A backup. Default: the config's database."),
    ] = None,
    config: ConfigPath = None,
) -> None:
    """Copy everything to an empty database: move from SQLite to Postgres, or restore a backup."""
    from monitor.store.backup import copy_all, open_backup
    from monitor.store.database import open_database

    if not (to or backup_file):
        raise InputError("name a database with --to, or a backup with --from")
    configured = read_config(config).database
    with ExitStack() as stack:
        if backup_file:
            source = stack.enter_context(open_backup(backup_file))
        else:
            source = stack.enter_context(open_database(configured, create=False))
            # No daemon may run, because what it stored during the copy would be left behind.
            stack.enter_context(source.sole_daemon())
        target = stack.enter_context(open_database(to or configured))
        copy_all(source, target)
    typer.echo(
        f"Copied {backup_file or source} to {target}."
        + (" Now set `database` in the config." if to else "")
    )


@commands.command(rich_help_panel="Data")
def prune(
    older_than: Annotated[str, typer.Option(metavar="DURATION", help="Such as 365d.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    config: ConfigPath = None,
) -> None:
    """Delete the text of old headlines. Trends stay, and pruned items never come back as new."""
    from monitor.store import pruning

    settings, age = read_config(config), duration_of("--older-than", older_than)
    if age < DAY:
        raise InputError('--older-than must be at least "1d"; m means minutes, so a month is 30d')
    before = utc_now() - age
    with opened(settings, create=False) as (database, settings):
        if dry_run:
            with database.read() as connection:
                count = pruning.count_prunable(connection, before)
        else:
            count = sum(pruning.prune(database, before, settings.counted_scopes))
    outcome = "would be pruned" if dry_run else "pruned"
    typer.echo(f"{count:,} headlines from before {local_day(before, settings.timezone)} {outcome}.")
