"""Lhotse manifests: cuts, or recordings with their supervisions in a file of the matching name."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from phonograph.corpus.entries import ListedUtterance, Listing, parse_times
from phonograph.corpus.find_audio import Listed
from phonograph.corpus.layouts.manifest import Rows, json_rows
from phonograph.corpus.records import Options, Problem, Recording, Utterance
from phonograph.errors import InputError

Item = dict[str, Any]
# Each file or command of a recording, with the numbers of the channels that it holds.
Sources = tuple[tuple[Listed, tuple[int, ...]], ...]

_KINDS = {"supervisions": "cuts", "tracks": "cuts", "sources": "recordings", "recording_id": "supervisions"}


def lhotse_kind(row: Any) -> str | None:
    """Return "cuts", "recordings" or "supervisions" for a row of such a manifest, and otherwise None."""
    if not isinstance(row, dict) or "audio_filepath" in row or "wav" in row:
        return None
    return next((kind for field, kind in _KINDS.items() if field in row), None)


def read_lhotse(path: Path, kind: str, rows: Rows, options: Options) -> Iterator[Recording | Problem]:
    """Yield each recording with its supervisions as segments."""
    reader = _Reader(options)
    if kind == "cuts":
        return Listing((path,), options).gather(_each(path, rows, reader.cut))
    other_kind = "supervisions" if kind == "recordings" else "recordings"
    other = path.with_name(other_kind.join(path.name.rsplit(kind, 1)))
    if other == path or not other.is_file():
        if options.transcripts or kind == "supervisions":
            raise InputError.at(
                path, f"these Lhotse {kind} need their {other_kind} beside them, under a matching name."
            )
        return Listing((path,), options).gather(reader.paired((path, rows), (path, [])))
    both = [(path, rows), (other, json_rows(other, options))]
    recordings, supervisions = both if kind == "recordings" else both[::-1]
    return Listing((recordings[0], supervisions[0]), options).gather(reader.paired(recordings, supervisions))


def _each(
    path: Path, rows: Rows, read: Callable[[int | None, Item], Iterable[ListedUtterance]]
) -> Iterator[ListedUtterance | Problem]:
    for line, row in rows:
        if isinstance(row, InputError):
            yield Problem.from_error(path, row)
            continue
        which = f'"{row["id"]}"' if isinstance(row, dict) and "id" in row else "an entry"
        try:
            yield from read(line, row)
        except ValueError as error:
            yield Problem.at(path, f"in {which}, {error}.", line)
        except KeyError as error:
            yield Problem.at(path, f"{which} lacks the field {error}.", line)
        except (TypeError, AttributeError, OverflowError):
            yield Problem.at(path, f"{which} is not laid out as Lhotse writes it.", line)


class _Reader:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._recordings: dict[str, tuple[int | None, Sources]] = {}
        self._seen: set[tuple[str, str]] = set()

    def paired(
        self, recordings: tuple[Path, Rows], supervisions: tuple[Path, Rows]
    ) -> Iterator[ListedUtterance | Problem]:
        yield from _each(*recordings, self._note_recording)
        yield from _each(*supervisions, self._supervision)
        supervised = {recording for recording, _ in self._seen}
        bare = ((line, {"id": name}) for name, (line, _) in self._recordings.items() if name not in supervised)
        yield from _each(recordings[0], bare, self._bare_recording)

    def cut(self, line: int | None, cut: Item) -> Iterator[ListedUtterance]:
        if "recording" not in cut:
            raise ValueError("there is no one recording: mixed cuts and cuts of features cannot be read")
        name, sources = str(cut["recording"]["id"]), _sources(cut["recording"])
        if not cut["supervisions"] and self._options.transcripts:
            raise ValueError("there is no supervision, so no text")
        for supervision in cut["supervisions"] or [cut | {"start": 0}]:
            # A supervision that crosses the edge of a cut stands in the next cut too.
            if (name, str(supervision["id"])) not in self._seen:
                yield self._entry(line, name, sources, {"channel": cut.get("channel")} | supervision, cut["start"])

    def _note_recording(self, line: int | None, recording: Item) -> list[ListedUtterance]:
        if str(recording["id"]) in self._recordings:
            raise ValueError("the id is that of an earlier recording, so this one is left out")
        self._recordings[str(recording["id"])] = line, _sources(recording)
        return []

    def _supervision(self, _: int | None, supervision: Item) -> list[ListedUtterance]:
        name = str(supervision["recording_id"])
        if name not in self._recordings:
            raise ValueError(f'the recording "{name}" is not among those that could be read')
        line, sources = self._recordings[name]
        return [self._entry(line, name, sources, supervision, 0.0)]

    def _bare_recording(self, line: int | None, recording: Item) -> list[ListedUtterance]:
        if self._options.transcripts:
            raise ValueError("there is no supervision, so no text")
        name = recording["id"]
        return [ListedUtterance(line, _select(self._recordings[name][1], None), Utterance(name, ""), name)]

    def _entry(
        self, line: int | None, recording: str, sources: Sources, supervision: Item, offset: float
    ) -> ListedUtterance:
        name, text, speaker = str(supervision["id"]), supervision.get("text"), supervision.get("speaker")
        self._seen.add((recording, name))
        if text is None and self._options.transcripts:
            raise ValueError("there is no text")
        start = offset + supervision["start"]
        times = parse_times(max(round(start, 9), 0), round(start + supervision["duration"], 9))
        utterance = Utterance(name, str(text or ""), *times, None if speaker is None else str(speaker))
        return ListedUtterance(line, _select(sources, supervision.get("channel")), utterance, recording)


def _sources(recording: Item) -> Sources:
    if any(transform["name"] != "Resample" for transform in recording.get("transforms") or []):
        raise ValueError("the audio is transformed as Lhotse loads it, so the times are not those of its file")
    for source in recording["sources"]:
        if source["type"] not in ("file", "command"):
            raise ValueError(f'a source has the type "{source["type"]}", but only files and commands can be read')
    return tuple(
        (Listed(source["source"].strip(), is_command=source["type"] == "command"), tuple(source["channels"]))
        for source in recording["sources"]
    )


def _select(sources: Sources, wanted: int | list[int] | None) -> Listed:
    """Return the audio of one channel, or the mix of the source that holds the first of several."""
    channels = [wanted] if isinstance(wanted, int) else wanted or []
    for audio, held in sources:
        if not channels or channels[0] in held:
            single = len(channels) == 1 and len(held) > 1
            return audio._replace(channel=held.index(channels[0])) if single else audio
    raise ValueError(f"no source of the recording holds the channel {wanted}")
