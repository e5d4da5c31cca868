"""Telling a corpus's layout from its files."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from phonograph.corpus.file_names import list_folder, split_suffix
from phonograph.corpus.layouts.folder import read_folder
from phonograph.corpus.layouts.kaldi import read_kaldi
from phonograph.corpus.layouts.lhotse import lhotse_kind, read_lhotse
from phonograph.corpus.layouts.ljspeech import METADATA, is_bar_list, read_ljspeech
from phonograph.corpus.layouts.manifest import (
    AUDIO_FIELDS,
    TEXT_FIELDS,
    json_rows,
    read_manifest,
    rough_head,
    table_rows,
)
from phonograph.corpus.records import Options, Problem, Recording
from phonograph.errors import InputError
from phonograph.files import StrPath, read_blocks, split_lines
from phonograph.files.tables import HEADER_WITHIN_LINES, find_header, plain_name

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_MANIFEST_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv")
# A file named so may as well be a transcript, so its content decides.
_UNCLEAR_SUFFIXES = (".txt", ".list", ".lst", ".tab", ".psv", ".manifest")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')

Items = Iterator[Recording | Problem]


def read_corpus(
    path: StrPath,
    *,
    transcripts: bool = True,
    encoding: str | None = None,
    audio_root: StrPath | None = None,
    run_commands: bool = False,
    exclude: StrPath | None = None,
) -> Iterator[Recording | Problem]:
    """Yield a corpus's recordings as they are found, in a stable order, and a `Problem` for each unusable part.

    Args:
        path: A folder of audio with transcripts of the same name; a LibriSpeech, LJSpeech, Kaldi or Lhotse folder;
            or a SpeechBrain, Lhotse or NeMo manifest.
        transcripts: Whether audio without a transcript, or the reverse, is a problem.
        encoding: That of the text files, where it is not recognised.
        audio_root: Where the audio lies: in a tree like that of the transcripts, or under the paths that a manifest
            gives. By default these start at its folder, the working folder, or one of the three folders above it.
        run_commands: Whether to run the shell commands that a Kaldi or Lhotse corpus gives in place of files.
        exclude: The folder of the outputs. Inside the corpus, its TextGrids and subtitles are not missing their audio.

    Raises:
        InputError: If there is no such corpus, or a manifest cannot be read at all.
    """
    corpus = Path(path)
    if not corpus.exists():
        raise InputError.at(corpus, "there is no such folder or manifest.")
    if not is_corpus(corpus):
        raise InputError.at(corpus, "a corpus is a folder, or a manifest: a table or JSON that lists audio files.")
    if audio_root and not Path(audio_root).is_dir():
        raise InputError.at(audio_root, "there is no such folder of audio.")
    root, excluded = Path(audio_root) if audio_root else None, Path(exclude).resolve() if exclude else None
    return _at_least_one(corpus, _read(corpus, Options(transcripts, encoding, root, run_commands, excluded)))


def is_corpus(path: StrPath) -> bool:
    """Say whether a path is a folder or a manifest, rather than one recording or its transcript."""
    path = Path(path)
    if _suffix(path.name) in _UNCLEAR_SUFFIXES and path.is_file():
        return _reader_by_content(path) is not None
    return path.is_dir() or path.name == "wav.scp" or _suffix(path.name) in _MANIFEST_SUFFIXES


def _suffix(name: str) -> str:
    stem, suffix = split_suffix(name)
    return split_suffix(stem)[1] if suffix in (".gz", ".bz2", ".xz") else suffix


def _at_least_one(corpus: Path, items: Items) -> Items:
    """Pass the items on. If none is a recording, say so, or name a manifest that may have been meant."""
    kinds = set()
    for item in items:
        kinds.add(type(item))
        yield item
    if Recording not in kinds and (nearby := _manifest_near(corpus)):
        yield Problem.at(corpus, f"no recording has its transcript here. If {nearby} lists them, give that instead.")
    elif not kinds:
        yield Problem.at(corpus, "there are no recordings here.")


def _manifest_near(corpus: Path) -> Path | None:
    if not corpus.is_dir() or _manifests_in(corpus):
        return None
    paths = chain(sorted(corpus.glob("*")), sorted(corpus.glob("*/wav.scp")), sorted(corpus.glob("*/*/wav.scp")))
    return next((path for path in paths if path.name == "wav.scp" or _suffix(path.name) in _MANIFEST_SUFFIXES), None)


def _read(corpus: Path, options: Options) -> Items:
    if corpus.is_dir():
        manifests = _manifests_in(corpus)
        if not manifests:
            return read_folder(corpus, options)
        return chain.from_iterable(_read(path, options) for path in manifests)
    if corpus.name == "wav.scp":
        return read_kaldi(corpus.parent, options)
    if _suffix(corpus.name) in _JSON_SUFFIXES:
        return _read_json(corpus, options)
    return (_reader_by_content(corpus) or _read_table)(corpus, options)


def _manifests_in(folder: Path) -> list[Path]:
    """Return the files that make this a Kaldi, LJSpeech or Lhotse folder."""
    if (folder / "wav.scp").is_file():
        return [folder / "wav.scp"]
    if (folder / METADATA).is_file() and _reader_by_content(folder / METADATA) is read_ljspeech:
        return [folder / METADATA]
    names = sorted(name for name in list_folder(folder)[0] if ".json" in name and _suffix(name) in _JSON_SUFFIXES)
    paired = [name for name in names if "recordings" in name and name.replace("recordings", "supervisions") in names]
    return [folder / name for name in paired or [name for name in names if "cuts" in name and ".jsonl" in name]]


def _reader_by_content(path: Path) -> Callable[[Path, Options], Items] | None:
    if _JSON_START.match(head := rough_head(path)):
        return _read_json
    lines = split_lines(head[: 1 << 16])[:HEADER_WITHIN_LINES]
    header = find_header(lines, AUDIO_FIELDS)
    names = {plain_name(name) for name in header.columns} if header else set()
    if names & {"id", "duration", *TEXT_FIELDS} and not (path.name == METADATA and is_bar_list(lines)):
        return _read_table
    return read_ljspeech if is_bar_list(lines) else None


def _read_table(path: Path, options: Options) -> Items:
    return read_manifest(path, table_rows(path, options), options)


def _read_json(path: Path, options: Options) -> Items:
    rows = iter(json_rows(path, options))
    first = list(islice(rows, 3))
    if kind := next(filter(None, (lhotse_kind(row) for _, row in first)), None):
        return read_lhotse(path, kind, chain(first, rows), options)
    offsets = any(b'"offset"' in block.replace(b"\0", b"") for block in read_blocks(path))
    return read_manifest(path, chain(first, rows), options, offsets=offsets)
