"""`phonograph g2p`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phonograph.cli._options import PATH, encoding_option
from phonograph.cli._progress import printable, say
from phonograph.files import decode_text

if TYPE_CHECKING:
    from phonograph.g2p import Pronunciation

_SHOWN_LETTERS = 40


@click.command("g2p")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--model", default="english", show_default=True, metavar="M", help="Or a folder from train-g2p.")
@click.option("--lexicon", type=PATH, metavar="FILE", help="Pronunciations that win over the model's.")
@click.option("--ipa", is_flag=True, help="Write IPA in place of ARPAbet.")
@click.option("--nbest", default=1, metavar="N", type=click.IntRange(1, 100), help="Up to N lines for each word.")
@click.option("--source", is_flag=True, help="Add a column that says where each pronunciation came from.")
@encoding_option
def command(
    words: tuple[str, ...], model: str, lexicon: Path | None, ipa: bool, nbest: int, source: bool, encoding: str | None
) -> None:
    """Pronounce TEXT, or else standard input: a line for each word, with a tab before its phones."""
    from phonograph.g2p import Pronouncer, to_ipa

    pronouncer = Pronouncer(model, lexicon, encoding=encoding, nbest=nbest)
    text = " ".join(words) if words else decode_text(sys.stdin.buffer.read(), "Standard input", encoding=encoding)
    spoken = [word for word in pronouncer.pronounce(text) if not word.is_note]
    lines = [
        f"{printable(word.text)}\t{' '.join(to_ipa(phones) if ipa else phones)}" + f"\t{word.source}" * source + "\n"
        for word in spoken
        for phones in [variant.phones for variant in word.variants[:nbest]] or [()]
    ]
    # UTF-8 whatever the console's code page, which may lack IPA.
    click.echo("".join(lines).encode(), nl=False)
    _report(text, spoken)


def _report(text: str, spoken: "list[Pronunciation]") -> None:
    from phonograph.text.tokens import LONGEST_WORD

    if not spoken:
        say("There are no words to pronounce.")
    line, counted = 1, 0
    for word in spoken:
        if not word.variants:
            line, counted = line + text.count("\n", counted, word.span[0]), word.span[0]
            shown = word.text[:_SHOWN_LETTERS] + "…" * (len(word.text) > _SHOWN_LETTERS)
            is_long = len(word.text) > LONGEST_WORD
            cause = (
                f"has more than {LONGEST_WORD} characters" if is_long else "has characters that the model cannot read"
            )
            say(f'Line {line}: "{shown}" {cause}, so it has no phones. Give them with --lexicon.')
