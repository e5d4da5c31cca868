"""A tree of audio files, each beside a transcript of the same name or listed in a LibriSpeech `*.trans.txt`."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from phonograph.annotation import TRANSCRIPT_SUFFIXES
from phonograph.dataio.corpus.listing import keyed_lines
from phonograph.dataio.corpus.records import Options, Problem, Recording, Utterance
from phonograph.errors import InputError

MAX_DEPTH = 100
AUDIO_SUFFIXES = frozenset(
    f".{extension}"
    for group in (
        "wav wave w64 rf64 flac aif aiff aifc au caf sph nist wv1 wv2 wv ape",
        "ogg oga opus mp2 mp3 m4a m4b aac ac3 amr wma mka weba 3ga",
        "mp4 m4v mov mkv webm avi ogv flv mpg mpeg mts m2ts mxf wmv 3gp",
    )
    for extension in group.split()
)
# Plain text comes first, since a TextGrid or subtitles beside it are often the output of an earlier run.
_TEXT_SUFFIXES = list(dict.fromkeys([".txt", ".lab", *map(str.lower, TRANSCRIPT_SUFFIXES)]))
_CHAPTER_SUFFIX = ".trans.txt"
# What a corpus job keeps in the folder of its outputs.
_OUTPUT_MARK = ".phonograph"
# What LibriTTS, whisper.cpp and video sites put before a transcript's suffix: a kind, the audio's suffix, a language.
_TAGGED = re.compile(
    rf"(?P<stem>.+?)(?:\.normalized\.txt|\.original\.txt|(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES))})\.\w+"
    r"|\.(?P<language>[a-z]{2}(?:-\w+)?)\.(?:srt|vtt))",
    re.IGNORECASE,
)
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
    """Return the names of a folder's files and of its folders, without hidden ones, pipes and devices."""
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name == "__MACOSX":
                continue
            # A link that leads nowhere, or in a circle, counts as a file, so that it is reported when it is opened.
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112 (never raises)
                folders.append(entry.name)
            elif entry.is_symlink() or entry.is_file():
                files.append(entry.name)
    return files, folders


def _walk(folder: Path, prefix: str, options: Options, above: frozenset[Path]) -> Iterator[Recording | Problem]:
    real = folder.resolve()
    if real in above:
        return
    if len(above) > MAX_DEPTH:
        yield Problem.at(folder, f"it lies more than {MAX_DEPTH} folders deep, the limit for a corpus.")
        return
    audio_folder = options.audio_root / prefix if options.audio_root else folder
    try:
        files, folders = list_folder(folder) if audio_folder == folder else _list_twins(folder, audio_folder)
    except OSError as error:
        yield Problem.from_error(folder, error)
        return
    if above and (folder / _OUTPUT_MARK).is_dir():
        options = replace(options, exclude=real)
    pairing = _Pairing(folder, audio_folder, prefix, options, is_output=options.exclude in above | {real})
    yield from pairing.pair(files)
    for name in sorted(folders):
        yield from _walk(folder / name, f"{prefix}{name}/", options, above | {real})


def _list_twins(of_texts: Path, of_audio: Path) -> tuple[list[str], list[str]]:
    """List a folder of transcripts and the same folder of another tree, which has the audio, as if they were one."""
    (texts, folders), (sounds, others) = (
        list_folder(folder) if folder.is_dir() else ([], []) for folder in (of_texts, of_audio)
    )
    files = [name for name in texts if split_suffix(name)[1] in _TEXT_SUFFIXES]
    return files + [name for name in sounds if split_suffix(name)[1] in AUDIO_SUFFIXES], list({*folders, *others})


def _loose_stem(name: str) -> str:
    """Return a stem as file systems that ignore letter case and the composition of accents see it."""
    return unicodedata.normalize("NFC", split_suffix(name)[0]).casefold()


def _stems_of_tagged(files: list[str]) -> dict[str, str]:
    """Return the audio's stem for each transcript such as talk.en.vtt, unless there are several languages of it."""
    texts = (name for name in files if name.count(".") > 1 and split_suffix(name)[1] in _TEXT_SUFFIXES)
    if not (tagged := [match for match in map(_TAGGED.fullmatch, texts) if match]):
        return {}
    sounds = {_loose_stem(name) for name in files if split_suffix(name)[1] in AUDIO_SUFFIXES}
    stems = {match: _loose_stem(match["stem"] + ".") for match in tagged if _loose_stem(match[0]) not in sounds}
    languages = Counter(stem for stem, _ in {(stem, match["language"]) for match, stem in stems.items()})
    return {match[0]: stem for match, stem in stems.items() if stem in sounds and languages[stem] == 1}


class _Pairing:
    """Matches the audio and the transcripts of one folder."""

    def __init__(self, folder: Path, audio_folder: Path, prefix: str, options: Options, *, is_output: bool) -> None:
        self._folder, self._audio_folder, self._prefix, self._options = folder, audio_folder, prefix, options
        self._texts_need_audio = options.transcripts and not is_output
        self._speaker = prefix.rstrip("/") or None
        self._listed: dict[str, tuple[Path, int, str]] = {}

    def pair(self, files: list[str]) -> Iterator[Recording | Problem]:
        tagged = _stems_of_tagged(files)

        def stem_of(name: str) -> str:
            return tagged.get(name) or _loose_stem(name)

        files.sort(key=lambda name: f"{stem_of(name)}\0{name}")
        for name in files:
            if name.endswith(_CHAPTER_SUFFIX) and self._options.transcripts:
                yield from self._read_chapter(self._folder / name)
        for _, namesakes in groupby((name for name in files if not name.endswith(_CHAPTER_SUFFIX)), stem_of):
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
            own = [text for text in texts if split_suffix(text)[0] in (stem, name)]
            own = own or [text for text in texts if split_suffix(text)[0] not in (*stems, *sounds)]
            if own or stem in self._listed or not self._options.transcripts:
                yield self._recording(name, name if stems.count(stem) > 1 else stem, own[0] if own else None)
            else:
                yield self._no_transcript(name, [other for other in names if other not in (*sounds, *texts)])
        for stem in stems:
            self._listed.pop(stem, None)
        if texts and not sounds and self._texts_need_audio and _loose_stem(texts[0]) not in _DOCUMENTS:
            yield Problem.at(self._folder / texts[0], "there is no audio file of the same name beside this transcript.")

    def _recording(self, name: str, unique: str, text: str | None) -> Recording | Problem:
        audio, stem = self._audio_folder / name, split_suffix(name)[0]
        if stem in self._listed:
            chapter, _, words = self._listed[stem]
            speaker = stem.partition("-")[0]
            utterance = Utterance(stem, words, speaker=speaker)
            return Recording(self._prefix + unique, audio, speaker, utterances=(utterance,), listings=(chapter,))
        transcript = self._folder / text if text else None
        return Recording(self._prefix + unique, audio, self._speaker, transcript, encoding=self._options.encoding)

    def _no_transcript(self, name: str, namesakes: list[str]) -> Problem:
        stem = split_suffix(name)[0]
        advice = f" If {namesakes[0]} is one, save it as plain text or a TextGrid." if namesakes else ""
        finding = f"there is no transcript of the same name, such as {stem}.txt, in {self._folder}.{advice}"
        return Problem.at(self._audio_folder / name, finding)


def _is_audio(path: Path) -> bool:
    from phonograph.dataio.decoding import open_audio  # It loads NumPy, which listing a corpus seldom needs.

    if not path.is_file():
        return False
    try:
        with open_audio(path):
            return True
    except (InputError, OSError):
        return False
