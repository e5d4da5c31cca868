"""What the layouts that list their audio share: gathering the segments, and naming the outputs."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from phonograph.audio.sources import AudioSource
from phonograph.corpus.file_names import DistinctNames
from phonograph.corpus.find_audio import Listed, Locator
from phonograph.corpus.records import Options, Problem, Recording, Utterance
from phonograph.errors import InputError
from phonograph.files import read_lines
from phonograph.files.tables import parse_time

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')


class Row(NamedTuple):
    line: int
    key: str
    value: str


class ListedUtterance(NamedTuple):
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
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        if not (fields := line.strip().split(None, 1)):
            continue
        if fields[0] in seen:
            yield Problem.at(path, f'"{fields[0]}" is listed a second time, so this line is left out.', number)
        else:
            seen.add(key := sys.intern(fields[0]))  # Several tables hold the same keys.
            yield Row(number, key, fields[1] if len(fields) > 1 else "")


def parse_times(start: object, end: object) -> tuple[float, float | None]:
    """Return a segment's times as numbers. An `end` of None or -1 is the recording's end.

    Raises:
        ValueError: If they are not numbers in order.
    """
    first, last = parse_time(start), None if end is None else parse_time(end)
    if first < 0 or not (last in (None, -1) or first < (last or 0)):
        raise ValueError(f"a segment cannot run from {start} to {end}")
    return first, None if last == -1 else last


class Listing:
    """Turns the entries of the file `paths[0]` into recordings. The other `paths` are the files read with it."""

    def __init__(self, paths: tuple[Path, ...], options: Options) -> None:
        self._paths, self._locator = paths, Locator(paths[0].parent, options)
        self._ids = DistinctNames()

    def gather(self, entries: Iterable[ListedUtterance | Problem]) -> Iterator[Recording | Problem]:
        """Yield a recording for each untimed entry at once, then one for all the segments of each audio."""
        segments: dict[tuple[str, Listed], list[ListedUtterance]] = {}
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

    def _recording(self, group: list[ListedUtterance], *, split: bool) -> Recording | Problem:
        """Make one recording; `split` if the same file's other channels make others."""
        try:
            audio = self._locator.find(group[0].audio)
            utterances = sorted(_in_seconds(group, audio), key=lambda utterance: utterance.start or 0)
            name = self._claim_id(group, audio, split)
        except (InputError, OSError) as error:
            return Problem.at(self._paths[0], str(error), group[0].line)
        speakers = {utterance.speaker for utterance in utterances}
        speaker = speakers.pop() if len(speakers) == 1 else None
        return Recording(name, audio, speaker, utterances=tuple(utterances), listings=self._paths)

    def _claim_id(self, group: list[ListedUtterance], audio: Path | AudioSource, split: bool) -> str:
        first = group[0]
        own = first.utterance.id if len(group) == 1 and not first.recording else ""
        name = _as_relative_path(own or first.recording or self._locator.mirror(audio))
        if split and not own:
            channel = first.audio.channel
            name += f"-{self._locator.mirror(audio).rpartition('/')[2] if channel is None else channel}"
        if name in self._ids:
            raise InputError(f'"{name}" is listed a second time, so this entry is left out.')
        return self._ids.claim(name)


def _in_seconds(group: list[ListedUtterance], audio: Path | AudioSource) -> list[Utterance]:
    if not any(entry.in_samples for entry in group):
        return [entry.utterance for entry in group]
    from phonograph.audio.backends import open_audio  # It loads NumPy, which listing a corpus seldom needs.

    with open_audio(audio) as decoder:
        rate = decoder.info.sample_rate
    return [_divide_times(entry.utterance, rate if entry.in_samples else 1) for entry in group]


def _divide_times(utterance: Utterance, rate: int) -> Utterance:
    start, end = (time and time / rate for time in (utterance.start, utterance.end))
    return replace(utterance, start=start, end=end)


def _as_relative_path(name: str) -> str:
    """Make an id fit to name a file that stays inside the output folder."""
    if name.replace("-", "").replace("_", "").isalnum():
        return name
    parts = _UNSAFE_IN_NAMES.sub("_", name).replace("\\", "/").split("/")
    return "/".join("_" * len(part) if part in (".", "..") else part for part in parts if part) or "_"
