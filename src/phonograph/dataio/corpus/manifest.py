"""Manifests with a row for each utterance: SpeechBrain's CSV and JSON, NeMo's JSON lines, and tables like them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from phonograph.dataio.corpus.listing import Entry, Listed, Listing, parse_times
from phonograph.dataio.corpus.records import Options, Problem, Recording, Utterance
from phonograph.dataio.jsonfiles import is_json_lines, parse_json, parse_json_lines
from phonograph.dataio.tables import parse_number, plain_name, read_table
from phonograph.errors import InputError

# Each list is in order of preference.
AUDIO_FIELDS = ["wav", "audio_filepath", "path", "audio", "audio_path", "wav_path", "file", "file_path", "file_name"]
TEXT_FIELDS = ["wrd", "words", "text", "transcript", "transcription", "sentence", "trans"]
SPEAKER_FIELDS = ["spk_id", "speaker", "speaker_id", "spk", "client_id"]

# A row's line, where it has one, and its fields or the reason that it has none.
Rows = Iterable[tuple[int | None, Any]]

_SAMPLE_OPTIONS = re.compile(r"(start|stop):(\d+)")


def table_rows(path: Path, options: Options) -> Rows:
    """Yield the rows of a CSV or TSV file."""
    table = read_table(path, AUDIO_FIELDS, encoding=options.encoding)
    for line, fields in table.rows():
        yield line, fields if isinstance(fields, InputError) else dict(zip(table.columns, fields, strict=True))


def json_rows(text: str, path: Path) -> Rows:
    """Yield the rows of JSON lines, of a JSON list, or of an object that maps ids to rows."""
    if is_json_lines(text):
        yield from parse_json_lines(text, path)
        return
    document = parse_json(text, path)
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


def _entry_or_problem(path: Path, line: int | None, row: Any, options: Options, offsets: bool) -> Entry | Problem:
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


def _entry(line: int | None, fields: dict[str, Any], options: Options) -> Entry:
    audio, text = _first(fields, AUDIO_FIELDS), _first(fields, TEXT_FIELDS)
    if isinstance(audio, dict):
        fields, audio = fields | audio, audio.get("file")
    if not isinstance(audio, str):
        raise ValueError(f'no field names one audio file, as "{AUDIO_FIELDS[0]}" or "{AUDIO_FIELDS[1]}" would')
    if options.transcripts and not isinstance(text, str | int | float):
        raise ValueError(f'no field holds its text, as "{TEXT_FIELDS[0]}" or "{TEXT_FIELDS[2]}" would')
    start, end, in_samples = _times(fields | dict(_SAMPLE_OPTIONS.findall(str(fields.get("wav_opts", "")))))
    name, speaker = str(fields.get("id", "")).strip(), _first(fields, SPEAKER_FIELDS)
    speaker = None if speaker is None else str(speaker).strip()
    utterance = Utterance(name, "" if text is None else str(text).strip(), start, end, speaker)
    return Entry(line, Listed(audio.strip(), _channel(fields)), utterance, in_samples=in_samples)


def _first(fields: Mapping[str, Any], names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name, "") != ""), None)


def _times(fields: Mapping[str, Any]) -> tuple[float | None, float | None, bool]:
    """Return a row's start and end, and whether they count samples."""
    begin, offset, duration = (_first(fields, [name]) for name in ("begin_time", "offset", "duration"))
    start, stop = _first(fields, ["start"]), _first(fields, ["stop", "end"])
    if begin is not None:
        return *parse_times(begin, _first(fields, ["end_time"])), False
    if start is None and stop is None:
        if offset is None:
            return None, None, False
        first, length = parse_number(str(offset)), parse_number(str(duration or 0))
        return *parse_times(first, round(first + length, 9) if length else None), False
    # SpeechBrain counts samples, and reads to the end when the two are equal. Other tools write seconds here.
    first, last = parse_times(start or 0, None if stop == (start or 0) else stop)
    whole = first.is_integer() and (last or 0.0).is_integer()
    as_duration = last and duration is not None and math.isclose(last - first, parse_number(str(duration)), abs_tol=0.1)
    return first, last, whole and not as_duration and _first(fields, ["end"]) is None


def _channel(fields: Mapping[str, Any]) -> int | None:
    channel = str(_first(fields, ["channel", "channel_selector"])).strip().upper()
    if channel in ("NONE", "AVERAGE"):
        return None
    if channel not in ("A", "B") and not channel.isdecimal():
        raise ValueError(f'the channel must be A, B or a number from 0, not "{channel}"')
    return int(channel) if channel.isdecimal() else "AB".index(channel)
