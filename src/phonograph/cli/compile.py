"""`phonograph compile`."""

from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from phonograph.cli._options import PATH, encoding_option
from phonograph.cli._progress import plural, say, tell_of_backup
from phonograph.cli._startup import load_quickly, use_one_thread
from phonograph.errors import InputError, list_some
from phonograph.files import check_not_input, write_result
from phonograph.files.results import find_receipt

if TYPE_CHECKING:
    from phonograph.graphs import Lexicon
    from phonograph.lm import NgramModel

# Kaldi's and icefall's lang folders have these, which hold the ids of their own symbol tables.
_OTHERS_FILES = ("L.fst", "L_disambig.fst", "topo", "oov.int", "L.pt", "L_disambig.pt", "Linv.pt")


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
    _check_folder(output, LANG_FILES)
    model = load_quickly(lambda: lm.read_arpa)(arpa, encoding=encoding)
    if is_folder:
        words = graphs.Lexicon(lexicon)
    else:
        words = _read_lexicon(lexicon, model, phones, pause, probabilities, encoding)
    _report_unmatched(model, words, arpa, lexicon)
    nearest = next(filter(Path.is_dir, [output, *output.absolute().parents]))  # On the same disk as the output.
    with TemporaryDirectory(prefix=".", suffix=".partial", dir=nearest) as scratch:
        HLG = graphs.write_lang(words, model, scratch)
        for name in LANG_FILES:
            tell_of_backup(write_result(output / name, Path(scratch, name).replace, [lexicon, arpa]))
    say(f"Wrote {output}: HLG has {plural(HLG.num_states, 'state')} and {plural(HLG.num_arcs, 'arc')}.")


def _check_folder(output: Path, names: Collection[str]) -> None:
    """Refuse another program's lang folder, whose other files would be left with the wrong ids."""
    present = [output / name for name in names if (output / name).exists()]
    is_ours = len(present) == len(names) or any(map(find_receipt, present))
    foreign = [output / name for name in _OTHERS_FILES if (output / name).exists()] or ([] if is_ours else present)
    if foreign:
        raise InputError.at(output, f"its {foreign[0].name} is not from `phonograph compile`. Choose another folder.")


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
