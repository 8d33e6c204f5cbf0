"""The `feeds` command."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.opening import read_config
from monitor.cli.options import ConfigPath
from monitor.core.errors import ConfigError, InputError

HEADLINES_SHOWN = 5

commands = typer.Typer()


@commands.command(rich_help_panel="Data")
def feeds(
    add: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Add a feed, or the feed of a home page, to the config."),
    ] = None,
    outlet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The outlet of the feed that --add adds.")
    ] = None,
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
    """List the configured feeds, add one, or exchange them with a feed reader as OPML."""
    from monitor.files.output import open_output
    from monitor.sources.opml import read_opml, write_opml
    from monitor.sources.subscribe import add_feeds

    if outlet is not None and not (add and outlet.strip()):
        raise InputError("--outlet takes a name, and goes with --add")
    if add is not None:
        _add(add.strip(), outlet, _file_to_add_to(config))
    if import_from:
        config_file = _file_to_add_to(config)
        listed = read_opml(import_from)
        added = len(add_feeds(config_file, listed))
        typer.echo(f"Feeds added to {config_file}: {added}. Already there: {len(listed) - added}.")
    if export_to:
        opml = write_opml(read_config(config).feeds)
        with open_output(export_to) as out:
            out.write(opml)
    if not (add or import_from or export_to):
        configured = read_config(config).feeds
        width = max((len(feed.address) for feed in configured), default=0)
        # The name comes last, where right-to-left text cannot disturb the columns.
        for feed in configured:
            name = " / ".join(filter(None, (feed.outlet, feed.section)))
            typer.echo(f"{feed.address:<{width}}  {name}")
        if not configured:
            typer.echo("No feeds are configured.", err=True)


def _file_to_add_to(config: Path | None) -> Path:
    from monitor.config import find_config

    if not (config_file := find_config(config)):
        raise ConfigError("there is no config file to add feeds to; run `news-monitor init`")
    return config_file


def _add(address: str, outlet: str | None, config_file: Path) -> None:
    import asyncio

    from monitor.cli.terminal import say
    from monitor.core.feed import shown_address
    from monitor.net.links import is_web_address
    from monitor.sources.discovery import DiscoveredFeed, find_feed
    from monitor.sources.fetch import Fetcher
    from monitor.sources.opml import Subscription
    from monitor.sources.subscribe import add_feeds, as_fetched, outlet_for
    from monitor.text.clean import clean_title

    settings = read_config(config_file)
    url = address if "://" in address else f"https://{address}"
    if not is_web_address(url):
        raise InputError("--add takes the http or https address of a feed or a home page")

    async def find() -> DiscoveredFeed:
        async with Fetcher(settings.polling.timeout.total_seconds(), 1) as fetcher:
            return await find_feed(fetcher, url, settings.timezone)

    found = asyncio.run(find())
    say(f"Found {shown_address(found.url)} (headlines: {len(found.feed.items)})")
    for item in found.feed.items[:HEADLINES_SHOWN]:
        say(f"  {clean_title(item.raw_title, found.feed.outlet_names)}")
    for feed in settings.feeds:
        if as_fetched(feed.url) in map(as_fetched, (found.url, found.final_url)):
            say(f"It is in {config_file} already, under the outlet {feed.outlet}")
            return
    outlet = outlet.strip() if outlet else outlet_for(found, url, settings.feeds)
    add_feeds(config_file, [Subscription(outlet, found.url)])
    say(f"Added to {config_file}, under the outlet {outlet}")
    say("A running daemon polls it after a reload (SIGHUP).")
