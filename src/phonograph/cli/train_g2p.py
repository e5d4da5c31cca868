"""`phonograph train-g2p`."""

import sys
from pathlib import Path

import click

from phonograph.cli._options import PATH, encoding_option, language_option
from phonograph.cli._progress import plural, say
from phonograph.errors import InputError

_STEPS = 100


@click.command("train-g2p")
@click.argument("lexicon", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="MODEL_DIR", help="The folder to write.")
@click.option("--minutes", metavar="N", type=click.FloatRange(0, min_open=True), help="Finish within this time.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**32), help="Of the random numbers.")
@click.option(
    "--probabilities/--no-probabilities",
    default=None,
    help="Whether numbers after a word are probabilities or phones.  [default: settled from the file]",
)
@language_option
@encoding_option
def command(
    lexicon: Path,
    output: Path,
    minutes: float | None,
    seed: int,
    probabilities: bool | None,
    language: str | None,
    encoding: str | None,
) -> None:
    """Train a pronunciation model on LEXICON, which has a word and its phones on each line, in any script."""
    from phonograph.files import check_not_input
    from phonograph.g2p import folder, read_lexicon
    from phonograph.train.g2p import train_g2p

    for name in folder.TRAINED_FILES:
        check_not_input(output / name, [lexicon])
    if not (entries := read_lexicon(lexicon, encoding=encoding, probabilities=probabilities)):
        raise InputError.at(lexicon, "there are no words in it. Give a word and its phones on each line.")
    backups: list[Path] = []
    with click.progressbar(length=_STEPS, label="Training", file=sys.stderr) as bar:
        summary = train_g2p(
            entries,
            output,
            minutes=minutes,
            seed=seed,
            language=language or "und",
            progress=lambda done: bar.update(round(done * _STEPS) - bar.pos),
            on_backup=backups.append,
        )
    say(f"Wrote {output}: it lists {plural(summary.entries, 'pronunciation')}, and learnt from {summary.learnt:,}.")
    for backup in backups:
        say(f"The model that was there is now in {backup}.")
