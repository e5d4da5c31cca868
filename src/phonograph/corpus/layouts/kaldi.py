"""A Kaldi data folder: `wav.scp` and `text`, with or without `segments` and `utt2spk`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from phonograph.corpus.entries import ListedUtterance, Listing, Row, keyed_lines, parse_times
from phonograph.corpus.find_audio import Listed
from phonograph.corpus.records import Options, Problem, Recording, Utterance
from phonograph.errors import InputError

_ARCHIVE_OFFSET = re.compile(r".*\.ark:\d+")


def read_kaldi(folder: Path, options: Options) -> Iterator[Recording | Problem]:
    """Yield a recording for each line of `wav.scp`, with its segments if there are any."""
    paths = tuple(path for name in ("wav.scp", "text", "segments", "utt2spk") if (path := folder / name).is_file())
    if options.transcripts and folder / "text" not in paths:
        raise InputError.at(folder, 'this Kaldi folder has wav.scp, but no file "text" with the transcripts.')
    yield from Listing(paths, options).gather(_KaldiFolder(folder, options).entries())


class _Lookup:
    """A table that is read only as far as the key asked for. Kaldi sorts its tables alike, so little is held."""

    def __init__(self, rows: Iterable[Row | Problem]) -> None:
        self._rows = iter(rows)
        self._passed: dict[str, Row] = {}
        self._problems: list[Problem] = []

    def pop(self, key: str) -> Row | None:
        while key not in self._passed and (row := next(self._rows, None)):
            if isinstance(row, Problem):
                self._problems.append(row)
            else:
                self._passed[row.key] = row
        return self._passed.pop(key, None)

    def rest(self) -> Iterator[Row | Problem]:
        """Return the table's problems, and the rows that nobody asked for."""
        return chain(self._problems, self._passed.values(), self._rows)


class _KaldiFolder:
    def __init__(self, folder: Path, options: Options) -> None:
        self._folder, self._options = folder, options
        self._texts = _Lookup(self._rows("text") if options.transcripts else ())
        self._speakers = _Lookup(self._rows("utt2spk") if (folder / "utt2spk").is_file() else ())

    def entries(self) -> Iterator[ListedUtterance | Problem]:
        source = "segments" if (self._folder / "segments").is_file() else "wav.scp"
        yield from self._segments() if source == "segments" else self._whole_files()
        yield from (row for row in self._speakers.rest() if isinstance(row, Problem))
        for row in self._texts.rest():
            if isinstance(row, Row):
                row = Problem.at(self._folder / "text", f'the utterance "{row.key}" is not in {source}.', row.line)
            yield row

    def _whole_files(self) -> Iterator[ListedUtterance | Problem]:
        for row in self._rows("wav.scp"):
            yield row if isinstance(row, Problem) else self._entry(row.key, row)

    def _segments(self) -> Iterator[ListedUtterance | Problem]:
        listed = list(self._rows("wav.scp"))
        yield from (row for row in listed if isinstance(row, Problem))
        recordings = {row.key: row for row in listed if isinstance(row, Row)}
        unused = dict(recordings)
        for row in self._rows("segments"):
            if isinstance(row, Problem):
                yield row
                continue
            unused.pop(next(iter(row.value.split()), ""), None)
            try:
                segment = _parse_segment(row, recordings)
            except ValueError as error:
                self._texts.pop(row.key)
                yield Problem.at(self._folder / "segments", f"{error}.", row.line)
            else:
                yield self._entry(row.key, *segment)
        for row in unused.values():
            yield Problem.at(self._folder / "wav.scp", f'the recording "{row.key}" has no line in segments.', row.line)

    def _entry(
        self, key: str, scp: Row, start: float | None = None, end: float | None = None, channel: int | None = None
    ) -> ListedUtterance | Problem:
        text, speaker = self._texts.pop(key), self._speakers.pop(key)
        if text is None and self._options.transcripts:
            return Problem.at(self._folder / "text", f'it has no line for the utterance "{key}".')
        if _ARCHIVE_OFFSET.fullmatch(scp.value):
            return Problem.at(self._folder / "wav.scp", "audio inside a Kaldi archive cannot be read.", scp.line)
        audio = Listed(scp.value.removesuffix("|").rstrip(), channel, scp.value.endswith("|"))
        utterance = Utterance(key, text.value if text else "", start, end, (speaker.value or None) if speaker else None)
        return ListedUtterance(scp.line, audio, utterance, scp.key)

    def _rows(self, name: str) -> Iterator[Row | Problem]:
        return keyed_lines(self._folder / name, self._options.encoding)


def _parse_segment(row: Row, recordings: dict[str, Row]) -> tuple[Row, float, float | None, int | None]:
    """Return a segment's line of wav.scp, its start, its end and its channel."""
    fields = row.value.split()
    if len(fields) not in (3, 4) or not all(map(str.isdecimal, fields[3:])):
        raise ValueError("a line must hold an utterance, a recording, a start, an end and at most a channel")
    if fields[0] not in recordings:
        raise ValueError(f'the recording "{fields[0]}" is not in wav.scp')
    return recordings[fields[0]], *parse_times(*fields[1:3]), int(fields[3]) if fields[3:] else None
