"""Manifests with a row for each utterance: SpeechBrain's CSV and JSON, NeMo's JSON lines, and tables like them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from phonograph.annotation.formats.tables.column_names import SAMPLES, ColumnName, read_names
from phonograph.corpus.entries import ListedUtterance, Listing, parse_times
from phonograph.corpus.find_audio import Listed
from phonograph.corpus.records import Options, Problem, Recording, Utterance
from phonograph.errors import InputError
from phonograph.files import read_blocks, read_lines, read_text
from phonograph.files.jsonfiles import is_json_lines, parse_json, parse_json_lines
from phonograph.files.tables import parse_time, plain_name, read_table

# Each list is in order of preference.
AUDIO_FIELDS = [
    *("wav", "audio_filepath", "path", "audio", "audio_path", "wav_path", "file", "file_path", "file_name"),
    *("filepath", "filename", "audio_file", "audio_filename", "wav_file", "wav_filename"),
]
TEXT_FIELDS = ["wrd", "words", "text", "transcript", "transcription", "sentence", "trans", "normalized_text"]
SPEAKER_FIELDS = ["spk_id", "speaker", "speaker_id", "speaker_name", "spk", "client_id"]

_USUAL_TIME_FIELDS = frozenset({"begin_time", "start_time", "end_time", "start", "stop", "end", "offset"})

# A row's line, where it has one, and its fields or the reason that it has none.
Rows = Iterable[tuple[int | None, Any]]
_TimeField = tuple[str, ColumnName]

_SAMPLE_OPTIONS = re.compile(r"(start|stop):(\d+)")
# Fewer samples hold no speech, so a shorter stretch is counted in seconds.
_FEWEST_SAMPLES = 400


def rough_head(path: Path) -> str:
    """Return a file's first megabytes with only their ASCII right, which tells its layout in whatever encoding."""
    return b"".join(islice(read_blocks(path), 4)).translate(None, b"\0\xef\xbb\xbf\xfe\xff").decode("latin-1")


def table_rows(path: Path, options: Options) -> Rows:
    """Yield the rows of a CSV or TSV file."""
    table = read_table(path, AUDIO_FIELDS, encoding=options.encoding)
    for line, fields in table.rows():
        yield line, fields if isinstance(fields, InputError) else dict(zip(table.columns, fields, strict=True))


def json_rows(path: Path, options: Options) -> Rows:
    """Yield the rows of JSON lines, of a JSON list, or of an object that maps ids to rows."""
    if is_json_lines(head := rough_head(path)) or not head.strip():
        yield from parse_json_lines(read_lines(path, encoding=options.encoding), path)
        return
    document = parse_json(read_text(path, encoding=options.encoding), path)
    if _maps_ids_to_rows(document):
        yield from ((None, row | {"id": key} if isinstance(row, dict) else row) for key, row in document.items())
    else:
        yield from ((None, row) for row in (document if isinstance(document, list) else [document]))


def read_manifest(path: Path, rows: Rows, options: Options, *, offsets: bool = False) -> Iterator[Recording | Problem]:
    """Yield the recordings that `rows` list. With `offsets`, a row that gives no offset has one of 0."""
    entries = (_entry_or_problem(path, line, row, options, offsets) for line, row in rows)
    return Listing((path,), options).gather(entries)


def _maps_ids_to_rows(document: Any) -> bool:
    """Tell SpeechBrain's object of rows from JSON lines that have only one row."""
    if not isinstance(document, dict):
        return False
    names = [name for name in ("id", *AUDIO_FIELDS) if name in document]
    return all(isinstance(document[name], dict) for name in names)


def _entry_or_problem(
    path: Path, line: int | None, row: Any, options: Options, offsets: bool
) -> ListedUtterance | Problem:
    if isinstance(row, InputError):
        return Problem.from_error(path, row)
    if not isinstance(row, dict):
        return Problem.at(path, f"an entry must be an object with fields, not {row!r:.40}.", line)
    fields = {plain_name(name): value for name, value in row.items() if value is not None}
    try:
        return _entry(line, ({"offset": 0} | fields) if offsets else fields, options)
    except ValueError as error:
        which = f'in "{fields["id"]}", ' if not line and "id" in fields else ""
        return Problem.at(path, f"{which}{error}.", line)


def _entry(line: int | None, fields: dict[str, Any], options: Options) -> ListedUtterance:
    audio, text = _first(fields, AUDIO_FIELDS), _text(fields)
    if isinstance(audio, dict):  # as `read_audio` takes it, in samples
        if audio.keys() & {"start", "stop", "end"}:
            fields = fields | {"start": audio.get("start"), "stop": audio.get("stop", audio.get("end"))}
        audio = audio.get("file", audio.get("path"))
    if not isinstance(audio, str):
        raise ValueError(f'no field names one audio file, as "{AUDIO_FIELDS[0]}" or "{AUDIO_FIELDS[1]}" would')
    if options.transcripts and text is None:
        raise ValueError(f'it has no text, in a field such as "{TEXT_FIELDS[0]}" or "{TEXT_FIELDS[2]}"')
    start, end, in_samples = _times(fields | dict(_SAMPLE_OPTIONS.findall(str(fields.get("wav_opts", "")))))
    name, speaker = str(fields.get("id", "")).strip(), _first(fields, SPEAKER_FIELDS)
    speaker = None if speaker is None else str(speaker).strip()
    utterance = Utterance(name, (text or "").strip(), start, end, speaker)
    return ListedUtterance(line, Listed(audio.strip(), _channel(fields)), utterance, in_samples=in_samples)


def _first(fields: Mapping[str, Any], names: Iterable[str]) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None and value != "":
            return value
    return None


def _text(fields: Mapping[str, Any]) -> str | None:
    """Return the first field that is a text, or else the first that lists words: bare, or each with its times."""
    values = [fields[name] for name in TEXT_FIELDS if fields.get(name, "") != ""]
    for value in values:
        if type(value) in (str, int, float):
            return str(value)
    for value in values:
        if isinstance(value, list):
            words = [_first(word, ["word", "text"]) if isinstance(word, dict) else word for word in value]
            if all(isinstance(word, str) for word in words):
                return " ".join(map(str.strip, words))
    return None


def _times(fields: Mapping[str, Any]) -> tuple[float | None, float | None, bool]:
    """Return a row's start and end, and whether they count samples."""
    if places := _other_time_fields(tuple(fields)):
        return _named_times(fields, *places)
    if fields.keys().isdisjoint(_USUAL_TIME_FIELDS):
        return None, None, False
    duration = _first(fields, ["duration"])
    start, end = _first(fields, ["begin_time", "start_time"]), _first(fields, ["end_time"])
    if start is None and "stop" in fields and _first(fields, ["start", "stop"]) is not None:
        return _speechbrain_times(_first(fields, ["start"]) or 0, _first(fields, ["stop"]), duration)
    if start is None:
        start = _first(fields, ["start", "offset"])
    if end is None:
        end = _first(fields, ["end"])
    if start is None and end is None:
        return None, None, False
    if end is None and (length := parse_time(duration or 0)):
        end = round(parse_time(start) + length, 9)
    return *parse_times(start or 0, end), False


@lru_cache(64)
def _other_time_fields(names: tuple[str, ...]) -> tuple[_TimeField, _TimeField] | None:
    """Return a start and an end or duration that are named as in a timed table: `onset` and `offset`, or `start_ms`."""
    fields = list(zip(names, read_names(names), strict=True))
    # Beside a duration, a "timestamp" is more often the hour of the recording.
    starts = [field for field in fields if field[1].role == "start" and field[0] not in ("time", "timestamp")]
    others = [field for role in ("end", "duration") for field in fields if field[1].role == role]
    if not starts or not others or any(name in _USUAL_TIME_FIELDS for name, _ in starts):
        return None
    return starts[0], others[0]


def _named_times(fields: Mapping[str, Any], *places: _TimeField) -> tuple[float | None, float | None, bool]:
    cells = [_first(fields, [name]) for name, _ in places]
    if cells[0] is None and (cells[1] is None or places[1][1].role == "duration"):
        return None, None, False
    start, end = (
        None if cell is None else parse_time(cell) * (meaning.unit or 1)
        for cell, (_, meaning) in zip(cells, places, strict=True)
    )
    if end is not None and places[1][1].role == "duration":
        end += start or 0
    return *parse_times(round(start or 0, 9), end and round(end, 9)), places[0][1].unit == SAMPLES


def _speechbrain_times(start: Any, stop: Any, duration: Any) -> tuple[float, float | None, bool]:
    """SpeechBrain counts samples, and reads to the end when the two are equal. Other tools write seconds here."""
    first, last = parse_times(start, None if stop is None or parse_time(stop) == parse_time(start) else stop)
    if last is None:
        return first, None, first.is_integer()
    as_duration = duration is not None and math.isclose(last - first, parse_time(duration), abs_tol=0.1)
    is_whole = first.is_integer() and last.is_integer() and ":" not in str(stop)
    return first, last, is_whole and last - first >= _FEWEST_SAMPLES and not as_duration


def _channel(fields: Mapping[str, Any]) -> int | None:
    channel = str(_first(fields, ["channel", "channel_selector"])).strip().upper()
    if channel in ("NONE", "AVERAGE"):
        return None
    if channel not in ("A", "B") and not channel.isdecimal():
        raise ValueError(f'the channel must be A, B or a number from 0, not "{channel}"')
    return int(channel) if channel.isdecimal() else "AB".index(channel)
