"""Defines the `tracegraph evaluate` command."""

from pathlib import Path
from typing import Any

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target, encoder_option, format_option
from tracegraph.cli.output import print_json, print_rows, print_table, printable
from tracegraph.errors import TracegraphError
from tracegraph.store import Rows

_FILE = click.Path(dir_okay=False, path_type=Path)
_PICTURES = (".png", ".svg", ".pdf")


@click.command()
@click.argument("dataset", required=False)
@click.option(
    "--protocol",
    metavar="NAME",
    help="For commits: paper, paper-paths, history or missing. "
    "For requirements: cold, few-sources, new-source, pairs or review.  [default: by the data]",
)
@click.option("--code", metavar="DIR", help="The data set's repository, or a folder that holds it.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="For commits: ranker, shipped, one-to-one, vsm, encoder, tbert or tracenn. "
    "For requirements: ranker, cold or vsm.",
)
@click.option("--twins", multiple=True, metavar="NAME", help="vsm, lstm or random.")
@click.option("--share", "shares", multiple=True, type=click.FloatRange(0, 10), help="TraceFUN's p.")
@encoder_option
@click.option("--glove", type=click.Path(exists=True, dir_okay=False), help="Word vectors for the LSTM and TraceNN.")
@click.option("--twin-data", metavar="DIR", help="Requirement data sets to train the LSTM on.")
@click.option("--epochs", type=click.IntRange(1), help="For tbert and tracenn.")
@click.option("--folds", type=click.IntRange(1), help="Run only the first N folds.")
@click.option("--seed", type=click.IntRange(0), help="Draws the folds.  [default: 0]")
@click.option("--validation", is_flag=True, help="Leave the test issues out, and split the rest again.")
@click.option("--predictions", type=_FILE, help="Write every scored test pair as CSV.")
@click.option("--export-folds", type=_FILE, help="Write each fold's training, pseudo and test links as CSV.")
@click.option("--plot", type=_FILE, help="Draw precision against recall, and calibration.")
@format_option
@click.pass_obj
def evaluate(
    target: Target,
    /,
    dataset: str | None,
    predictions: Path | None,
    export_folds: Path | None,
    plot: Path | None,
    output: str,
    **options: Any,
) -> None:
    """Measure how far the links can be trusted.

    DATASET is a folder of labelled data. Without one, the graph's own declared links are hidden and
    recovered. --method, --twins and --share repeat; the first method is compared with the others.
    """
    from tracegraph import evaluation

    for path in filter(None, (predictions, export_folds, plot)):
        if not path.parent.is_dir():
            raise TracegraphError(f"Cannot write {path}: there is no folder {path.parent}.")
    if plot and plot.suffix.lower() not in _PICTURES:
        raise TracegraphError(f"--plot takes a file that ends in {', '.join(_PICTURES)}.")
    given = {name: value for name, value in options.items() if value not in (None, ())}
    with progress_shown():
        if dataset:
            report = evaluation.evaluate(dataset, **given)
        else:
            with target.open() as project:
                report = project.evaluate(**given)
    if predictions:
        report.write_predictions(predictions)
    if export_folds:
        report.write_folds(export_folds)
    if plot:
        from tracegraph.evaluation.plots import write_plots

        write_plots(report, plot)
    _print(report.to_json(), output)


def _print(report: dict[str, Any], output: str) -> None:
    methods = report["methods"]
    names = list(dict.fromkeys(name for each in methods.values() for name in each["metrics"]))
    if output == "json":
        print_json(report)
    elif output == "csv":
        rows = ([method, *map(each["metrics"].get, names), each.get("p_value")] for method, each in methods.items())
        print_rows(Rows(["method", *names, "p_value"], rows), output)
    else:
        folds = len(report["folds"])
        heading = f"{report['dataset']}, protocol {report['protocol']}: {report['test_cases']:,} test cases"
        click.secho(printable(heading + f" in {folds} folds" * (folds > 1)), bold=True)
        click.echo(f"trained_on: {', '.join(report['trained_on']) or 'nothing else'}\n")
        cells = [[name, *(_figure(each, name) for each in methods.values())] for name in names]
        if len(methods) > 1:
            cells.append([f"p against {report['method']}", *(each.get("p_value") for each in methods.values())])
        table = [["", *methods], *cells]
        if len(methods) > len(names):
            table = [list(row) for row in zip(*table, strict=True)]
        print_table(Rows(table[0], table[1:]))
        click.echo(f"\nHow often {report['method']} is right, by its score")
        rows = (
            [f"{b['from']:.1f} to {b['from'] + 0.1:.1f}", f"{b['answers']:,}", f"{b['right']:.0%}"]
            for b in report["calibration"]
        )
        print_table(Rows(["score", "answers", "right"], rows))
        for note in report["notes"]:
            click.echo(f"\n{printable(note)}")


def _figure(method: dict[str, Any], name: str) -> str:
    value, spread = method["metrics"].get(name), method["spread"].get(name)
    return "" if value is None else f"{value:.3f}" + (f" ±{spread:.3f}" if spread is not None else "")


COMMANDS = (evaluate,)
