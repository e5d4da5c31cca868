"""A tree of audio files, each beside a transcript of the same name or listed in a LibriSpeech `*.trans.txt`."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from phonograph.annotation import TRANSCRIPT_SUFFIXES
from phonograph.dataio.corpus.listing import keyed_lines
from phonograph.dataio.corpus.records import Options, Problem, Recording, Utterance
from phonograph.dataio.decoding import open_audio
from phonograph.errors import InputError

AUDIO_SUFFIXES = frozenset(
    f".{extension}"
    for group in (
        "wav wave w64 rf64 flac aif aiff aifc au caf sph nist wv1 wv2 wv ape",
        "ogg oga opus mp2 mp3 m4a m4b aac ac3 amr wma mka",
        "mp4 m4v mov mkv webm avi ogv flv mpg mpeg mts wmv 3gp",
    )
    for extension in group.split()
)
# Plain text comes first, since a TextGrid or subtitles beside it are often the output of an earlier run.
_TEXT_SUFFIXES = list(dict.fromkeys([".txt", ".lab", *map(str.lower, TRANSCRIPT_SUFFIXES)]))
_CHAPTER_SUFFIX = ".trans.txt"
# What a corpus job keeps in the folder of its outputs.
_OUTPUT_MARK = ".phonograph"
_DOCUMENTS = frozenset({"readme", "license", "licence", "copying", "speakers", "chapters", "books"})


def read_folder(root: Path, options: Options) -> Iterator[Recording | Problem]:
    """Yield a tree's recordings, holding the names of only one folder at a time."""
    # Outputs written into the corpus itself lie beside their audio, so there a transcript alone is still unpaired.
    inner = None if options.exclude == root.resolve() else options.exclude
    yield from _walk(root, "", replace(options, exclude=inner), frozenset())


def split_suffix(name: str) -> tuple[str, str]:
    """Return a file name's stem, and its suffix in lower case."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def list_folder(folder: Path) -> tuple[list[str], list[str]]:
    """Return the names of a folder's files and of its folders, without hidden ones."""
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith((".", "~$")) and entry.name != "__MACOSX":
                (folders if entry.is_dir() else files).append(entry.name)
    return files, folders


def _walk(folder: Path, prefix: str, options: Options, above: frozenset[Path]) -> Iterator[Recording | Problem]:
    real = folder.resolve()
    if real in above:
        return
    try:
        files, folders = list_folder(folder)
    except OSError as error:
        yield Problem.from_error(folder, error)
        return
    if above and (folder / _OUTPUT_MARK).is_dir():
        options = replace(options, exclude=real)
    yield from _Pairing(folder, prefix, options, is_output=options.exclude in above | {real}).pair(files)
    for name in sorted(folders):
        yield from _walk(folder / name, f"{prefix}{name}/", options, above | {real})


def _loose_stem(name: str) -> str:
    """Return a stem as file systems that ignore letter case and the composition of accents see it."""
    return unicodedata.normalize("NFC", split_suffix(name)[0]).casefold()


def _sort_key(name: str) -> str:
    return f"{_loose_stem(name)}\0{name}"


class _Pairing:
    """Matches the audio and the transcripts of one folder."""

    def __init__(self, folder: Path, prefix: str, options: Options, *, is_output: bool) -> None:
        self._folder, self._prefix, self._options = folder, prefix, options
        self._texts_need_audio = options.transcripts and not is_output
        self._speaker = prefix.rstrip("/") or None
        self._listed: dict[str, tuple[Path, int, str]] = {}

    def pair(self, files: list[str]) -> Iterator[Recording | Problem]:
        files.sort(key=_sort_key)
        for name in files:
            if name.endswith(_CHAPTER_SUFFIX) and self._options.transcripts:
                yield from self._read_chapter(self._folder / name)
        for _, namesakes in groupby((name for name in files if not name.endswith(_CHAPTER_SUFFIX)), _loose_stem):
            yield from self._pair_namesakes(list(namesakes))
        for stem, (chapter, line, _) in self._listed.items():
            yield Problem.at(chapter, f'there is no audio file called "{stem}" in this folder.', line)

    def _read_chapter(self, path: Path) -> Iterator[Problem]:
        try:
            for row in keyed_lines(path, self._options.encoding):
                if isinstance(row, Problem):
                    yield row
                else:
                    self._listed[row.key] = path, row.line, row.value
        except (InputError, OSError) as error:
            yield Problem.from_error(path, error)

    def _pair_namesakes(self, names: list[str]) -> Iterator[Recording | Problem]:
        texts = [name for suffix in _TEXT_SUFFIXES for name in names if split_suffix(name)[1] == suffix]
        sounds = [name for name in names if split_suffix(name)[1] in AUDIO_SUFFIXES]
        if texts and not sounds:
            sounds = [name for name in names if name not in texts and _is_audio(self._folder / name)]
        stems = [split_suffix(name)[0] for name in sounds]
        for name, stem in zip(sounds, stems, strict=True):
            # A transcript of exactly this name, or else one that no other audio has a better claim to.
            own = [text for text in texts if split_suffix(text)[0] == stem]
            own = own or [text for text in texts if split_suffix(text)[0] not in stems]
            yield self._recording(name, name if stems.count(stem) > 1 else stem, own[0] if own else None)
        for stem in stems:
            self._listed.pop(stem, None)
        if texts and not sounds and self._texts_need_audio and _loose_stem(texts[0]) not in _DOCUMENTS:
            yield Problem.at(self._folder / texts[0], "there is no audio file of the same name beside this transcript.")

    def _recording(self, name: str, unique: str, text: str | None) -> Recording | Problem:
        audio, stem = self._folder / name, split_suffix(name)[0]
        if stem in self._listed:
            chapter, _, words = self._listed[stem]
            speaker = stem.partition("-")[0]
            utterance = Utterance(stem, words, speaker=speaker)
            return Recording(self._prefix + unique, audio, speaker, utterances=(utterance,), listings=(chapter,))
        if text is None and self._options.transcripts:
            return Problem.at(audio, f"there is no transcript of the same name, such as {stem}.txt, beside this audio.")
        transcript = self._folder / text if text else None
        return Recording(self._prefix + unique, audio, self._speaker, transcript, encoding=self._options.encoding)


def _is_audio(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with open_audio(path):
            return True
    except (InputError, OSError):
        return False
