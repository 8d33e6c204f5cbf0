"""The `compare`, `agreement` and `rebuild-social` commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.opening import opened, read_config
from monitor.cli.options import ConfigPath, TableFormat
from monitor.core.errors import InputError

DEFAULT_FOLDS = 5

commands = typer.Typer()


class Study(StrEnum):
    HEADLINES = "headlines"
    TWEETS = "tweets"
    IRONY = "irony"


class Features(StrEnum):
    BOW = "bow"
    NGRAMS = "ngrams"


OutputFormat = Annotated[TableFormat, typer.Option("--format", help="text is Markdown.")]


@commands.command(rich_help_panel="Research")
def compare(
    file: Annotated[Path, typer.Argument(help="A table with a text column and a label column.")],
    study: Annotated[
        Study | None,
        typer.Option(help="Default: headlines, and tweets too unless --methods is given."),
    ] = None,
    methods: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Headline methods, with commas: zeror, knn, tree, bayes, forest, svm, linear-svm, "
            "cnn, shipped; or one of a kind, as knn-3, forest-100, cnn-two-level. Default: all.",
        ),
    ] = "",
    features: Annotated[
        Features | None, typer.Option(help="Words, or word 1- to 3-grams. Default: each in turn.")
    ] = None,
    folds: Annotated[
        int, typer.Option(min=0, help="For the headline methods. The paper used 50; 0 skips them.")
    ] = DEFAULT_FOLDS,
    sample: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="ROWS",
            help="Draw at most this many rows; 0 takes all. Default: as many as the paper had, "
            "1,698 headlines or 5,108 tweets; for irony, all.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For samples and splits.")] = 0,
    output_format: OutputFormat = TableFormat.TEXT,
) -> None:
    """Run published methods beside this project's own, on your labelled data."""
    from monitor.cli.results import print_results
    from monitor.research.compare import StudyOptions, run_studies

    if folds == 1:
        raise InputError("--folds must be at least 2, or 0 for the test split alone")
    names = methods.lower().replace(",", " ").split()
    if (names or features) and study in (Study.TWEETS, Study.IRONY):
        raise InputError("--methods and --features belong to --study headlines")
    default = [Study.HEADLINES] if names else [Study.HEADLINES, Study.TWEETS]
    options = StudyOptions(names, [features] if features else list(Features), folds, sample, seed)
    print_results(run_studies(file, [study] if study else default, options), output_format)


@commands.command(rich_help_panel="Research")
def agreement(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A title column and a column for each labeller. "
            "Default: the labels given in the dashboard.",
        ),
    ] = None,
    labeller: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Repeat for each. Default: the columns that hold emotions."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write the majority labels to this CSV file instead of printing them."),
    ] = None,
    output_format: OutputFormat = TableFormat.TEXT,
    config: ConfigPath = None,
) -> None:
    """Measure how far labellers agree (Fleiss' kappa), and give their majority labels."""
    from monitor.cli.results import print_results
    from monitor.files.output import open_output
    from monitor.files.spreadsheet import write_csv
    from monitor.learn.results import ResultTable
    from monitor.research.agreement import majority_labels, read_votes, summary
    from monitor.store.labels import labels_by_story

    if file:
        if out and out.exists() and out.samefile(file):
            raise InputError("--out would overwrite the labellers' own file")
        votes = read_votes(file, labeller or ())
    elif labeller:
        raise InputError("--labeller names a column, so it needs a FILE")
    else:
        with opened(read_config(config)) as (database, _), database.read() as connection:
            votes = labels_by_story(connection)
    tables = [
        summary(votes),
        ResultTable("Majority labels", ("title", "emotion"), majority_labels(votes)),
    ]
    if out:
        agreed = tables.pop()
        with open_output(out) as target:
            write_csv(target, agreed.header, agreed.rows)
    print_results(tables, output_format)


@commands.command(rich_help_panel="Research")
def rebuild_social(
    corpora: Annotated[
        Path, typer.Argument(help="A folder of the public corpora that docs/research.md lists.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for social.npz and irony.npz.")],
    news: Annotated[
        Path | None, typer.Option(help="A table of straight headlines, to count false irony on.")
    ] = None,
    output_format: OutputFormat = TableFormat.TEXT,
) -> None:
    """Train the social and irony models again, and measure them."""
    from monitor.cli.results import print_results
    from monitor.research.rebuild import rebuild

    print_results(rebuild(corpora, out, news), output_format)
