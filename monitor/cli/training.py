"""The `train`, `evaluate` and `rebuild-gravity` commands."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.opening import read_config
from monitor.cli.options import ConfigPath, TableFormat
from monitor.core.errors import InputError

if TYPE_CHECKING:
    from monitor.learn.labelled import Example

commands = typer.Typer()


@commands.command(rich_help_panel="Model")
def train(
    file: Annotated[
        Path | None,
        typer.Argument(help="A table of titles and emotions. Default: the stored corrections."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The new model file.")] = Path("trained.onnx"),
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|PATH",
            help="Train from nothing: quick, headlines (the shipped weights) or a TOML file.",
        ),
    ] = None,
    picked: Annotated[
        Path | None,
        typer.Option(help="More labelled rows for a recipe, which are not a natural mix of news."),
    ] = None,
    sentences: Annotated[
        Path | None, typer.Option(help="A table of unlabelled sentences, if the recipe distils.")
    ] = None,
    cache: Annotated[Path, typer.Option(help="Where a recipe keeps its slow stages.")] = Path(
        ".recipe-cache"
    ),
    random_sample: Annotated[
        bool | None,
        typer.Option(
            "--random-sample/--corrections",
            help="Only a random sample may move the share of all news. Default: judged from FILE.",
            show_default=False,
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    config: ConfigPath = None,
) -> None:
    """Fine-tune the model in use on your labels, or train one from nothing, and compare the two."""
    from monitor.cli.results import print_results
    from monitor.emotion.classifier import SHIPPED_MODEL, Classifier
    from monitor.learn import retraining
    from monitor.learn.labelled import hold_out
    from monitor.learn.model_file import load_model, save_model
    from monitor.learn.recipe.build import Ingredients, follow
    from monitor.learn.recipe.settings import read_recipe

    settings = read_config(config)
    in_use = settings.model or SHIPPED_MODEL
    _check_new_model_path(out)
    if (sentences or picked) and not recipe:
        raise InputError("--sentences and --picked are for training from nothing; add --recipe")
    old = Classifier(in_use)
    corrections, stored = _from_store(settings.database, retraining.MAX_NEWS)
    rows = _read_arabic(file) if file else corrections
    if not rows:
        raise InputError("no corrections are stored; label some in the dashboard, or give a file")
    # People choose which headlines to label in the dashboard, so those are no random sample.
    lesson = retraining.plan_lesson(old, rows, stored, random_sample if file else False)
    if recipe:
        plan = read_recipe(recipe)
        plan = replace(plan, schedule=replace(plan.schedule, seed=seed))
        taught, held_out = hold_out(rows, plan.held_out)
        more = _read_arabic(picked) if picked else []
        model = follow(plan, Ingredients(taught, held_out, more, sentences), cache)
        lesson = replace(lesson, subjects=model.subjects, changes_all=True)
    else:
        taught, held_out = hold_out(rows, retraining.HELD_OUT)
        model = load_model(in_use)
        retraining.fine_tune(model, taught, lesson, seed)
    save_model(model, out)

    tables, faults = retraining.judge(old, Classifier(out), rows, held_out, lesson)
    typer.echo(f"{lesson.description}\n")
    print_results(tables)
    if recipe:
        typer.echo("\nThe held-out rows also set the calibration, which flatters the new model.")
    if faults:
        typer.echo("\n".join([f"\n{out} is written, but is not recommended.", *faults]))
    else:
        typer.echo(f"\nTo use it, put this at the top of the config:\nmodel = '{out.resolve()}'")


@commands.command(rich_help_panel="Model")
def evaluate(
    file: Annotated[Path, typer.Argument(help="A table of titles and their true emotions.")],
    model: Annotated[
        Path | None, typer.Option(help="A model file. Default: the one that the daemon uses.")
    ] = None,
    output_format: Annotated[TableFormat, typer.Option("--format")] = TableFormat.TEXT,
    matrix: Annotated[
        Path | None, typer.Option(help="Also draw the confusion matrix in this SVG file.")
    ] = None,
    config: ConfigPath = None,
) -> None:
    """Measure a model on labelled headlines, and draw its confusion matrix."""
    from monitor.cli.results import print_heat_map, print_results
    from monitor.emotion.classifier import Classifier
    from monitor.files.output import write_whole
    from monitor.learn import evaluation, heat_map
    from monitor.learn.results import confusion_table

    if matrix and matrix.suffix.lower() != ".svg":
        raise InputError("the matrix is drawn as SVG; give --matrix a name that ends in .svg")
    classifier = Classifier(model or read_config(config).model)
    tables, confusion = evaluation.report(classifier, _read_arabic(file))
    if matrix:
        write_whole(matrix, heat_map.as_svg(confusion).encode())
    if output_format is TableFormat.JSON:
        print_results([*tables, confusion_table(classifier.version, confusion)], output_format)
    else:
        typer.echo(f"Model {classifier.version}\n")
        print_results(tables)
        typer.echo("\nConfusion matrix\n")
        print_heat_map(confusion)


@commands.command(rich_help_panel="Research")
def rebuild_gravity(
    file: Annotated[Path, typer.Argument(help="A table of titles and their gravity, 0 to 3.")],
    out: Annotated[Path, typer.Option(help="The new model file.")],
    ordinary: Annotated[
        Path,
        typer.Option(help="A table of titles and emotions. Those not negative count as grade 0."),
    ],
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Train the gravity model again, and measure it."""
    from monitor.cli.results import print_results
    from monitor.learn.gravity import rebuild

    _check_new_model_path(out)
    print_results(rebuild(file, ordinary, out, seed))


@commands.command(rich_help_panel="Research")
def rebuild_events(
    streams: Annotated[Path, typer.Argument(help="A folder of streams with labelled events.")],
    out: Annotated[Path, typer.Option(help="The new model file.")],
    titles: Annotated[
        list[Path], typer.Option(help="A table of titles and their dates. May be repeated.")
    ],
    sentences: Annotated[Path, typer.Option(help="A table of articles' leads and sentences.")],
    cache: Annotated[Path, typer.Option(help="Where the slowest stage is kept.")] = Path(
        ".recipe-cache"
    ),
) -> None:
    """Train the model that groups headlines into events again, and cross-validate it."""
    from monitor.cli.results import print_results
    from monitor.learn.events.build import rebuild

    _check_new_model_path(out)
    print_results([rebuild(streams, titles, sentences, cache, out)])


def _check_new_model_path(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists, and a model is never overwritten; choose another --out")
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent} to write the model in")


def _read_arabic(file: Path) -> list["Example"]:
    from monitor.learn.labelled import read_labelled
    from monitor.text.clean import clean_title
    from monitor.text.normalise import is_arabic

    rows = read_labelled(file, clean=str)
    arabic = [row for row in rows if is_arabic(clean_title(row.text))]
    if not arabic:
        raise InputError(f"{file} has no labelled title in Arabic")
    if len(arabic) < len(rows):
        typer.echo(f"Rows left out as not Arabic: {len(rows) - len(arabic)}", err=True)
    return arabic


def _from_store(database_url: str, limit: int) -> tuple[list["Example"], list[str]]:
    """The stored corrections and the newest titles. Both are empty before the first poll."""
    from monitor.learn.labelled import Example
    from monitor.store.database import Database, open_database
    from monitor.store.labels import newest_titles, training_labels

    if (file := Database(database_url).file) and not file.exists():
        return [], []
    with open_database(database_url) as database, database.read() as connection:
        corrections = [Example(title, emotion) for title, emotion in training_labels(connection)]
        return corrections, newest_titles(connection, limit)
