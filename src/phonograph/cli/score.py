"""`phonograph score`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from phonograph.cli._options import PATH, encoding_option
from phonograph.cli._progress import printable, say


@click.command("score", no_args_is_help=True)
@click.argument("reference", type=PATH)
@click.argument("output", type=PATH)
@click.option(
    "--metric", type=click.Choice(["boundaries", "wer"]), help="[default: boundaries if both sides have word times]"
)
@click.option("--verbatim", is_flag=True, help="Count letter case and punctuation as errors.")
@click.option("--top", metavar="N", default=10, show_default=True, type=click.IntRange(0), help="Errors to list.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@encoding_option
def command(reference: Path, output: Path, top: int, as_json: bool, **options: Any) -> None:
    """Measure OUTPUT against REFERENCE: boundary error for alignments, WER and CER for texts.

    Each is a file, or a folder whose files have the same relative names. For WER, either may also be a corpus, or a
    file with an id and its text on each line.
    """
    from phonograph.report import score

    scores = score(reference, output, **options)
    for problem in scores.problems:
        say(f"Error: {problem}")
    if scores.rates:
        figures, describe = scores.rates.figures(top), _describe_rates
    else:
        levels = sorted(scores.boundaries, reverse=True)
        figures, describe = {level: scores.boundaries[level].figures() for level in levels}, _describe_boundaries
    click.echo(json.dumps(figures) if as_json else "\n".join(map(printable, describe(figures))))
    if scores.problems:
        raise SystemExit(1)


def _describe_boundaries(figures: dict[str, Any]) -> Iterator[str]:
    yield f"{'':6}  {'mean error':>10}  {'within 20 ms':>12}  matched"
    for level, each in figures.items():
        mean = "-" if each["mean_ms"] is None else f"{each['mean_ms']:.1f} ms"
        yield f"{level:6}  {mean:>10}  {each['within_20ms']:12.1%}  {each['matched']:.1%} of {each['labels']:,}"


def _describe_rates(figures: dict[str, Any]) -> Iterator[str]:
    counts = ", ".join(f"{kind} {figures[kind]:,}" for kind in ("words", "substitutions", "deletions", "insertions"))
    yield f"WER {figures['wer']:.2%}  ({counts})"
    yield f"CER {figures['cer']:.2%}"
    if figures["commonest"]:
        yield from ("", "Commonest errors:")
    for error in figures["commonest"]:
        yield f"{error['count']:6,}  {error['reference'] or '(inserted)'} -> {error['output'] or '(deleted)'}"
