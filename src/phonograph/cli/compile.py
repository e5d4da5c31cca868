"""`phonograph compile`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phonograph.cli._options import PATH, encoding_option
from phonograph.cli._progress import plural, say
from phonograph.cli._startup import load_quickly, use_one_thread
from phonograph.errors import InputError, list_some
from phonograph.files import check_not_input

if TYPE_CHECKING:
    from phonograph.graphs import Lexicon
    from phonograph.lm import NgramModel


@click.command("compile")
@click.argument("lexicon", type=PATH)
@click.argument("arpa", type=PATH)
@click.option("-o", "--output", metavar="LANG_DIR", required=True, type=PATH, help="The folder to write.")
@click.option("--phones", metavar="FILE", type=PATH, help="Lines of a phone and its column in a model; 0 is the blank.")
@click.option("--pause", metavar="PHONE", help="A phone that may stand at the start and after each word.")
@click.option(
    "--probabilities/--no-probabilities",
    default=None,
    help="Whether numbers after a word are probabilities or phones.  [default: as the file suggests]",
)
@encoding_option
def command(
    lexicon: Path,
    arpa: Path,
    output: Path,
    phones: Path | None,
    pause: str | None,
    probabilities: bool | None,
    encoding: str | None,
) -> None:
    """Build a CTC decoding graph, and write it with its parts for OpenFst, k2 and kaldi-decoder.

    LEXICON is a file of pronunciations, or a lang folder of Kaldi or icefall. ARPA is the language model.
    """
    is_folder = lexicon.is_dir()
    if is_folder and (phones or pause):
        raise click.UsageError(f"{lexicon} is a lang folder, which has its own phones and pauses.")
    use_one_thread()
    from phonograph import graphs, lm
    from phonograph.graphs.hlg import LANG_FILES

    for path in (output, *(output / name for name in LANG_FILES)):
        check_not_input(path, [lexicon, arpa, phones])
    model = load_quickly(lambda: lm.read_arpa)(arpa, encoding=encoding)
    if is_folder:
        words = graphs.Lexicon(lexicon)
    else:
        words = _read_lexicon(lexicon, model, phones, pause, probabilities, encoding)
    _report_unmatched(model, words, arpa, lexicon)
    HLG = graphs.write_lang(words, model, output)
    say(f"Wrote {output}: HLG has {plural(HLG.num_states, 'state')} and {plural(HLG.num_arcs, 'arc')}.")


def _read_lexicon(
    path: Path,
    model: "NgramModel",
    phones_path: Path | None,
    pause: str | None,
    probabilities: bool | None,
    encoding: str | None,
) -> "Lexicon":
    from phonograph.fsa import SymbolTable
    from phonograph.g2p import read_lexicon
    from phonograph.graphs import Lexicon
    from phonograph.graphs.build_g import spell_as
    from phonograph.graphs.lexicon import spoken_phones

    phones = SymbolTable.from_file(phones_path, encoding=encoding) if phones_path else None
    names = spoken_phones(phones) if phones else None
    entries = read_lexicon(path, phones=names, encoding=encoding, probabilities=probabilities)
    words = {word: variants for word, variants in entries.items() if len(word.split()) == 1}
    if phrases := [word for word in entries if word not in words]:
        say(f"{path}: left out, since a graph's words have no spaces: {list_some(phrases)}")
    try:
        return Lexicon.from_pronunciations(spell_as(model, words), phones, pause)
    except InputError as error:
        raise InputError.at(path, f"{error}") from None


def _report_unmatched(model: "NgramModel", lexicon: "Lexicon", arpa: Path, lexicon_path: Path) -> None:
    from phonograph.graphs.build_g import match_words
    from phonograph.graphs.disambiguation import BACKOFF
    from phonograph.lm.model import MARKERS

    try:
        ids = match_words(model, lexicon.words)
    except InputError as error:
        raise InputError(f"{arpa} and {lexicon_path}: {error}") from None
    if missing := [word for word, number in zip(model.words, ids, strict=True) if not number and word not in MARKERS]:
        say(f"{arpa}: left out for lack of a pronunciation, {plural(len(missing), 'word')}: {list_some(missing)}")
    matched = {0, *ids.tolist(), *(lexicon.words.get(mark, 0) for mark in (BACKOFF, *MARKERS))}
    if unused := [word for word, number in lexicon.words.items() if number not in matched]:
        say(f"{lexicon_path}: left out for lack of an n-gram, {plural(len(unused), 'word')}: {list_some(unused)}")
