"""Telling a corpus's layout from its files."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from phonograph.dataio.corpus.folder import list_folder, read_folder, split_suffix
from phonograph.dataio.corpus.kaldi import read_kaldi
from phonograph.dataio.corpus.lhotse import lhotse_kind, read_lhotse
from phonograph.dataio.corpus.ljspeech import METADATA, is_ljspeech, read_ljspeech
from phonograph.dataio.corpus.manifest import json_rows, read_manifest, table_rows
from phonograph.dataio.corpus.records import Options, Problem, Recording
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text

_JSON_SUFFIXES = (".json", ".jsonl")
_MANIFEST_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv")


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
        encoding: That of the text files, if it is not UTF-8, UTF-16 or Windows-1252.
        audio_root: Where a manifest's relative paths start, and what a leading `$data_folder` stands for. By default
            the manifest's folder, the working folder and the three folders above the manifest are tried in turn.
        run_commands: Whether to run the shell commands that a Kaldi or Lhotse corpus gives in place of files.
        exclude: The folder of the outputs. Inside the corpus, its TextGrids and subtitles are not missing their audio.

    Raises:
        InputError: If there is no such corpus, or a manifest cannot be read at all.
    """
    corpus = Path(path)
    if not corpus.exists():
        raise InputError(f"{corpus}: there is no such folder or manifest.")
    if not is_corpus(corpus):
        raise InputError(
            f"{corpus}: a corpus is a folder, or a manifest whose name ends in .csv, .tsv, .json or .jsonl."
        )
    root, excluded = Path(audio_root) if audio_root else None, Path(exclude).resolve() if exclude else None
    return _at_least_one(corpus, _read(corpus, Options(transcripts, encoding, root, run_commands, excluded)))


def is_corpus(path: StrPath) -> bool:
    """Say whether a path is a folder or is named as a manifest, rather than as one recording."""
    return Path(path).is_dir() or Path(path).name == "wav.scp" or _suffix(Path(path).name) in _MANIFEST_SUFFIXES


def _suffix(name: str) -> str:
    stem, suffix = split_suffix(name)
    return split_suffix(stem)[1] if suffix in (".gz", ".bz2", ".xz") else suffix


def _at_least_one(corpus: Path, items: Iterator[Recording | Problem]) -> Iterator[Recording | Problem]:
    yield next(items, None) or Problem.at(corpus, "there are no recordings here.")
    yield from items


def _read(corpus: Path, options: Options) -> Iterator[Recording | Problem]:
    if corpus.is_dir():
        manifests = _manifests_in(corpus)
        return (
            chain.from_iterable(_read(path, options) for path in manifests)
            if manifests
            else read_folder(corpus, options)
        )
    if corpus.name == "wav.scp":
        return read_kaldi(corpus.parent, options)
    if is_ljspeech(corpus):
        return read_ljspeech(corpus, options)
    if _suffix(corpus.name) in _JSON_SUFFIXES:
        return _read_json(corpus, options)
    return read_manifest(corpus, table_rows(corpus, options), options)


def _manifests_in(folder: Path) -> list[Path]:
    """Return the files that make this a Kaldi, LJSpeech or Lhotse folder."""
    if (folder / "wav.scp").is_file():
        return [folder / "wav.scp"]
    if is_ljspeech(folder / METADATA):
        return [folder / METADATA]
    names = sorted(name for name in list_folder(folder)[0] if ".json" in name and _suffix(name) in _JSON_SUFFIXES)
    paired = [name for name in names if "recordings" in name and name.replace("recordings", "supervisions") in names]
    return [folder / name for name in paired or [name for name in names if "cuts" in name and ".jsonl" in name]]


def _read_json(path: Path, options: Options) -> Iterator[Recording | Problem]:
    text = read_text(path, encoding=options.encoding)
    rows = iter(json_rows(text, path) if text.strip() else [])
    first = list(islice(rows, 3))
    if kind := next(filter(None, (lhotse_kind(row) for _, row in first)), None):
        return read_lhotse(path, kind, chain(first, rows), options)
    return read_manifest(path, chain(first, rows), options, offsets='"offset"' in text)
