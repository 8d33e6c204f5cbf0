"""The `import` and `export` commands."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.cli.opening import opened, read_config
from monitor.cli.options import ConfigPath
from monitor.core.clock import utc_now
from monitor.core.errors import InputError

commands = typer.Typer()


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@commands.command("import", rich_help_panel="Data")
def import_archives(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="CSV, TSV, JSON Lines, xlsx or saved feeds."),
    ],
    outlet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The outlet of rows that name none.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="For times that name no zone. Default: the config's."),
    ] = None,
    date_order: Annotated[
        Literal["day-first", "month-first"] | None,
        typer.Option(help="How to read 05/01/2026 where the file does not settle it."),
    ] = None,
    keep_undated: Annotated[
        bool, typer.Option("--keep-undated", help="Store rows with no date as first seen now.")
    ] = False,
    config: ConfigPath = None,
) -> None:
    """Load archived headlines: cleaned, de-duplicated and labelled. Safe to repeat."""
    from monitor.archive.importer import Importer
    from monitor.archive.rows import ImportOptions
    from monitor.emotion.classifier import Classifier
    from monitor.ingest.grouping import group_all_waiting
    from monitor.sources.dates import DayOrder, zone_named
    from monitor.store.tallies import cache_tallies

    settings, now = read_config(config), utc_now()
    zone = zone_named(timezone) if timezone else None
    options = ImportOptions(
        outlet, zone, DayOrder(date_order) if date_order else None, keep_undated
    )
    with opened(settings) as (database, settings):
        importer = Importer(database, Classifier(settings.model), settings, options, now, _refused)
        for file in files:
            importer.import_file(file)
        group_all_waiting(database)
        cache_tallies(database, settings.counted_scopes, settings.timezone, now)
    if importer.new_outlets:
        typer.echo(f"Outlets not seen before: {', '.join(importer.new_outlets)}", err=True)
    counts = importer.counts
    typer.echo(
        f"{counts.new:,} new, {counts.repeated:,} already stored, {counts.refused:,} refused"
    )
    if counts.refused and not counts.new + counts.repeated:
        raise typer.Exit(1)


def _refused(place_and_cause: str) -> None:
    typer.echo(f"refused: {place_and_cause}", err=True)


@commands.command(rich_help_panel="Data")
def export(
    output_format: Annotated[
        ExportFormat | None,
        typer.Option("--format", help="Default: csv if --out ends in .csv, else jsonl."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A date, a time, or an age such as 7d.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Likewise. A date includes that whole day.")
    ] = None,
    outlet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat for several.")
    ] = None,
    emotion: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An emotion, or `negative`. Repeatable."),
    ] = None,
    term: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="In the title or summary, in any spelling. Repeatable."),
    ] = None,
    query: Annotated[
        str, typer.Option(metavar="TEXT", help='Words, "phrases", AND, OR, NOT and brackets.')
    ] = "",
    config: ConfigPath = None,
) -> None:
    """Write stored headlines, oldest first, in a form that imports back."""
    from monitor.archive.exchange import exported, write_json_lines, write_table
    from monitor.archive.filters import Period, read_selection
    from monitor.files.output import open_output
    from monitor.ingest.grouping import group_all_waiting
    from monitor.store.listing import count_pruned

    settings = read_config(config)
    suffix = out.suffix.lower() if out else ""
    if suffix in (".xlsx", ".xls", ".tsv", ".db"):
        raise InputError(f"export writes CSV or JSON Lines, not {suffix}; name a .csv or a .jsonl")
    is_csv = output_format is ExportFormat.CSV if output_format else suffix == ".csv"
    write = write_table if is_csv else write_json_lines
    period = Period.read(since, until, settings.timezone, utc_now())
    with opened(settings) as (database, settings):
        group_all_waiting(database)
        with database.read() as connection:
            selection = read_selection(
                connection,
                settings,
                period,
                outlets=outlet or (),
                emotions=emotion or (),
                terms=term or (),
                search=query,
            )
            records = exported(connection, selection, settings.timezone)
            with open_output(out) as stream, closing(records):
                write(stream, records)
            if pruned := count_pruned(connection, selection):
                typer.echo(f"Left out, having been pruned: {pruned:,} headlines.", err=True)
