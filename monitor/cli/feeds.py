"""The `feeds` command."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import ConfigPath

commands = typer.Typer()


@commands.command(rich_help_panel="Data")
def feeds(
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Add an OPML file's feeds to the config."),
    ] = None,
    export_to: Annotated[
        Path | None,
        typer.Option("--export", metavar="FILE", help="Write OPML; - is standard output."),
    ] = None,
    config: ConfigPath = None,
) -> None:
    """List the configured feeds, or exchange them with a feed reader as OPML."""
    from monitor.config import find_config, load_config
    from monitor.core.errors import ConfigError
    from monitor.files.output import open_output
    from monitor.sources.opml import read_opml, write_opml
    from monitor.sources.subscribe import add_feeds

    if import_from:
        if not (config_file := find_config(config)):
            raise ConfigError("there is no config file to add feeds to; run `news-monitor init`")
        listed = read_opml(import_from)
        added = len(add_feeds(config_file, listed))
        typer.echo(f"Feeds added to {config_file}: {added}. Already there: {len(listed) - added}.")
    if export_to:
        opml = write_opml(load_config(config).feeds)
        with open_output(export_to) as out:
            out.write(opml)
    if not (import_from or export_to):
        configured = load_config(config).feeds
        width = max((len(feed.address) for feed in configured), default=0)
        # The name comes last, where right-to-left text cannot disturb the columns.
        for feed in configured:
            name = " / ".join(filter(None, (feed.outlet, feed.section)))
            typer.echo(f"{feed.address:<{width}}  {name}")
        if not configured:
            typer.echo("No feeds are configured.", err=True)
