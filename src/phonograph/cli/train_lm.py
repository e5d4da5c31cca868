"""`phonograph train-lm`."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from phonograph.cli._progress import tell_of_backup
from phonograph.errors import InputError
from phonograph.files import check_not_input, read_blocks, read_lines, write_result


def _counts(ctx: click.Context, param: click.Parameter, value: str) -> list[int]:
    counts = value.replace(",", " ").split()
    if not all(map(str.isdecimal, counts)):
        raise click.BadParameter(f'"{value}" is not a list of counts, such as 0,0,1.')
    return list(map(int, counts))


@click.command("train-lm", no_args_is_help=True)
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="FILE.arpa, or FILE.arpa.gz.")
@click.option("--order", default=3, show_default=True, type=click.IntRange(1), help="The longest n-gram.")
@click.option(
    "--prune",
    default="0",
    metavar="COUNTS",
    callback=_counts,
    help="Per order, drop n-grams seen no more often: 0,0,1 drops the trigrams and above that were seen once.",
)
@click.option("--max-words", type=click.IntRange(1), help="Keep only the commonest words; the rest become <unk>.")
@click.option("--verbatim", is_flag=True, help="Keep punctuation, and tell apart words that differ in letter case.")
@click.option("--encoding", help="Of the text, where it is not recognised.")
def command(
    texts: tuple[Path, ...],
    output: Path,
    order: int,
    prune: list[int],
    max_words: int | None,
    verbatim: bool,
    encoding: str | None,
) -> None:
    """Estimate an n-gram language model from TEXT, which has a sentence on each line and may be compressed."""
    from phonograph.lm import estimate, write_arpa

    check_not_input(output, texts)
    lines = chain.from_iterable(_read_sentences(path, encoding) for path in texts)
    model = estimate(lines, order, prune=prune, max_words=max_words, verbatim=verbatim)
    if output == Path("-"):
        with TemporaryDirectory() as folder:
            write_arpa(model, scratch := Path(folder, "lm.arpa"))
            sys.stdout.buffer.writelines(read_blocks(scratch, limit=sys.maxsize))
    else:
        tell_of_backup(write_result(output, partial(write_arpa, model), texts))
    sizes = ", ".join(f"{count:,} {length}-grams" for length, count in enumerate(model.counts, 1))
    click.echo(f"Wrote {output}: {sizes}.", err=True)


def _read_sentences(path: Path, encoding: str | None) -> Iterator[str]:
    lines = read_lines(path, encoding=encoding)
    first = next((line for line in lines if any(map(str.isalnum, line))), None)
    if first is None:
        raise InputError.at(path, "there are no words in it. Give one sentence on each line.")
    return chain([first], lines)
