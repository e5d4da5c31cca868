"""What the layouts that list their audio share: finding the files, naming the outputs, gathering the segments."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from phonograph.dataio.corpus.records import Options, Problem, Recording, Utterance
from phonograph.dataio.decoding import open_audio
from phonograph.dataio.sources import AudioSource
from phonograph.dataio.tables import parse_number
from phonograph.errors import InputError
from phonograph.files import read_text, split_lines

_LEADING_VARIABLE = re.compile(r"(?:\$\w+|\$?\{\w+\})[/\\]")
_FLAC = re.compile(r"(?:\S*/)?flac(?: +(?:-[cds]+|--decode|--stdout|--silent))+ +(?P<file>.+)")
_SPH2PIPE = re.compile(r"(?:\S*/)?sph2pipe(?: +(?:-f +(?:wav|rif|sph)|-[pua]|-c +(?P<side>[12])))* +(?P<file>.+)")
_SHELL_SYNTAX = re.compile(r"[|;&<>`$*?]")
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')


class Row(NamedTuple):
    line: int
    key: str
    value: str


class Listed(NamedTuple):
    """Audio as a corpus writes it: a path or a command, and maybe one channel."""

    text: str
    channel: int | None = None
    is_command: bool = False


class Entry(NamedTuple):
    """An utterance as listed on a `line`.

    Attributes:
        recording: The id of its recording, where the corpus gives one.
        in_samples: Whether the utterance's times count samples, which only the audio can turn into seconds.
    """

    line: int | None
    audio: Listed
    utterance: Utterance
    recording: str = ""
    in_samples: bool = False


def keyed_lines(path: Path, encoding: str | None) -> Iterator[Row | Problem]:
    """Yield the rows of a table in Kaldi's style: a key, white space, and the rest of the line."""
    seen = set()
    for number, line in enumerate(split_lines(read_text(path, encoding=encoding)), 1):
        if not (fields := line.strip().split(None, 1)):
            continue
        if fields[0] in seen:
            yield Problem.at(path, f'"{fields[0]}" is listed a second time, so this line is left out.', number)
        else:
            seen.add(fields[0])
            yield Row(number, fields[0], fields[1] if len(fields) > 1 else "")


def parse_times(start: object, end: object) -> tuple[float, float | None]:
    """Return a segment's times as numbers. An `end` of None or -1 is the recording's end.

    Raises:
        ValueError: If they are not numbers in order.
    """
    first = parse_number(str(start))
    last = None if end is None else parse_number(str(end))
    if first < 0 or not (last in (None, -1) or first < (last or 0)):
        raise ValueError(f"a segment cannot run from {start} to {end}")
    return first, None if last == -1 else last


class Listing:
    """Turns the entries of the file `paths[0]` into recordings. The other `paths` are the files read with it."""

    def __init__(self, paths: tuple[Path, ...], options: Options) -> None:
        self._paths, self._options = paths, options
        self._folder = paths[0].parent
        # Recipes write paths from their own root, which is the working folder or lies above the manifest.
        above = Path(os.path.normpath(self._folder.absolute())).parents[:3]
        self._roots = [options.audio_root] if options.audio_root else [self._folder, Path(), *above]
        self._ids: set[str] = set()

    def gather(self, entries: Iterable[Entry | Problem]) -> Iterator[Recording | Problem]:
        """Yield a recording for each untimed entry at once, then one for all the segments of each audio."""
        segments: dict[tuple[str, Listed], list[Entry]] = {}
        for entry in entries:
            if isinstance(entry, Problem):
                yield entry
            elif entry.utterance.start is None:
                yield self._recording([entry], split=False)
            else:
                segments.setdefault((entry.recording, entry.audio), []).append(entry)
        parts = Counter(recording or audio.text for recording, audio in segments)
        for (recording, audio), group in segments.items():
            yield self._recording(group, split=parts[recording or audio.text] > 1)

    def _recording(self, group: list[Entry], *, split: bool) -> Recording | Problem:
        """Make one recording; `split` if the same file's other channels make others."""
        try:
            audio = self._source(group[0].audio)
            utterances = sorted(_in_seconds(group, audio), key=lambda utterance: utterance.start or 0)
            name = self._claim_id(group, audio, split)
        except (InputError, OSError) as error:
            return Problem.at(self._paths[0], str(error), group[0].line)
        speakers = {utterance.speaker for utterance in utterances}
        speaker = speakers.pop() if len(speakers) == 1 else None
        return Recording(name, audio, speaker, utterances=tuple(utterances), listings=self._paths)

    def _source(self, listed: Listed) -> Path | AudioSource:
        if listed.is_command:
            listed = _read_directly(listed) or listed
        if listed.is_command and not self._options.run_commands:
            raise InputError(
                f'the audio comes from the command "{listed.text}", which was not run. '
                "If you trust this corpus, allow its commands with --run-commands."
            )
        if listed.is_command:
            return AudioSource(channel=listed.channel, command=listed.text)
        path = self._locate(listed.text)
        return path if listed.channel is None else AudioSource(path, listed.channel)

    def _locate(self, written: str) -> Path:
        relative = written[variable.end() :] if (variable := _LEADING_VARIABLE.match(written)) else written
        for spelling in dict.fromkeys([relative, relative.replace("\\", "/")]):
            for root in self._roots:
                if os.path.isfile(path := root / spelling):  # noqa: PTH113 (Path.is_file raises on a long name)
                    return path
        advice = "" if Path(relative).is_absolute() else " If it lies under another folder, give that as --audio-root."
        raise InputError(f'the audio file "{written}" does not exist.{advice}')

    def _claim_id(self, group: list[Entry], audio: Path | AudioSource, split: bool) -> str:
        first = group[0]
        own = first.utterance.id if len(group) == 1 and not first.recording else ""
        name = _as_relative_path(own or first.recording or self._mirror(audio))
        if split and not own:
            channel = first.audio.channel
            name += f"-{self._mirror(audio).rpartition('/')[2] if channel is None else channel}"
        if name in self._ids:
            raise InputError(f'"{name}" is listed a second time, so this entry is left out.')
        self._ids.add(name)
        return name

    def _mirror(self, audio: Path | AudioSource) -> str:
        """Return the audio's path from where it parts with the manifest's, without its suffix."""
        path = audio.path if isinstance(audio, AudioSource) else audio
        if path is None:
            return "command"
        parts = Path(os.path.relpath(path, self._options.audio_root or self._folder)).with_suffix("").parts
        return "/".join(part for part in parts if part != "..")


def _read_directly(command: Listed) -> Listed | None:
    """Return the file that a command only unpacks, as the usual calls of flac and sph2pipe do."""
    text = command.text.strip().replace("\t", " ")
    match = _FLAC.fullmatch(text) or _SPH2PIPE.fullmatch(text)
    if not match or _SHELL_SYNTAX.search(match["file"]):
        return None
    try:
        (file,) = shlex.split(match["file"])
    except ValueError:
        return None
    side = match.groupdict().get("side")
    return Listed(file, int(side) - 1 if side else command.channel)


def _in_seconds(group: list[Entry], audio: Path | AudioSource) -> list[Utterance]:
    if not any(entry.in_samples for entry in group):
        return [entry.utterance for entry in group]
    with open_audio(audio) as decoder:
        rate = decoder.info.sample_rate
    return [_divide_times(entry.utterance, rate if entry.in_samples else 1) for entry in group]


def _divide_times(utterance: Utterance, rate: int) -> Utterance:
    start, end = (time and time / rate for time in (utterance.start, utterance.end))
    return replace(utterance, start=start, end=end)


def _as_relative_path(name: str) -> str:
    """Make an id fit to name a file that stays inside the output folder."""
    parts = _UNSAFE_IN_NAMES.sub("_", name).replace("\\", "/").split("/")
    return "/".join("_" * len(part) if part in (".", "..") else part for part in parts if part) or "_"
