"""Lists with bars between their fields: LJSpeech's `id|text|normalised text`, and its kin that add a speaker."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from phonograph.corpus.entries import ListedUtterance, Listing
from phonograph.corpus.file_names import AUDIO_SUFFIXES, list_folder, split_suffix
from phonograph.corpus.find_audio import Listed
from phonograph.corpus.layouts.manifest import AUDIO_FIELDS
from phonograph.corpus.records import Options, Problem, Recording, Utterance
from phonograph.files import read_lines
from phonograph.files.tables import prose_rows

METADATA = "metadata.csv"

_SAMPLED_LINES = 200
_NAME_AND_BAR = re.compile(r"([^,;\t|]+)\t*\|")
_SECONDS = re.compile(r"\d+[.,]\d+")


def is_bar_list(lines: list[str]) -> bool:
    """Say whether at least half of a file's first lines start with a file's name and a bar."""
    filled = [line.strip() for line in lines if line.strip(" \t,;|")]
    names = [match[1] for match in map(_NAME_AND_BAR.match, filled) if match]
    # Prose may have bars too, but a name is short or numbered.
    return 0 < len(filled) <= 2 * sum(len(name.split()) < 5 or any(map(str.isdigit, name)) for name in names)


def read_ljspeech(path: Path, options: Options) -> Iterator[Recording | Problem]:
    """Yield a recording for each line; then, for a folder's `metadata.csv`, the audio that no line names."""
    root = options.audio_root or path.parent
    prefix = "wavs/" if (root / "wavs").is_dir() else ""
    names = sorted(list_folder(root / prefix)[0])
    unlisted = {split_suffix(name)[0]: name for name in names if split_suffix(name)[1] in AUDIO_SUFFIXES}
    yield from Listing((path,), options).gather(_entries(path, prefix, unlisted, options))
    for stem, name in unlisted.items() if path.name == METADATA else ():
        audio = root / prefix / name
        missing = Problem.at(audio, f"{path} has no line for this audio.")
        yield missing if options.transcripts else Recording(prefix + stem, audio)


class _Columns(NamedTuple):
    """How many fields a line has, and which of them are its texts and its speaker."""

    width: int
    texts: list[int]
    speaker: int | None

    @classmethod
    def guess(cls, rows: list[list[str]]) -> "_Columns":
        """Texts have many letters and differ from line to line, as speakers and numbers do not."""
        counts = Counter(len(row) for row in rows if len(row) > 1)
        width = max(counts, key=lambda width: (counts[width], width), default=2)
        columns = {n: {row[n] if n < len(row) else "" for row in rows if len(row) > 1} for n in range(1, width)}
        letters = {n: sum(map(str.isalpha, "".join(values))) for n, values in columns.items()}
        most = max(letters.values())
        texts = [n for n in columns if 2 * letters[n] >= most or _is_prose(columns[n])]
        labels = (n for n, values in columns.items() if n not in texts and all(values))
        return cls(width, texts, next((n for n in labels if not any(map(_SECONDS.fullmatch, columns[n]))), None))


def _is_prose(values: set[str]) -> bool:
    return any(value.count(" ") > 3 for value in values)


def _entries(
    path: Path, prefix: str, unlisted: dict[str, str], options: Options
) -> Iterator[ListedUtterance | Problem]:
    rows = _rows(path, options, unlisted)
    sample = list(islice(rows, _SAMPLED_LINES))
    columns = _Columns.guess([fields for _, fields in sample])
    for number, fields in chain(sample, rows):
        if len(fields) == 1:
            yield Problem.at(path, 'a line must hold a file\'s name, a "|" and its text.', number)
        elif any(fields[columns.width :]):
            yield Problem.at(path, f'it has {len(fields)} fields, not {columns.width}. Is a "|" in its text?', number)
        else:
            fields += [""] * (columns.width - len(fields))
            text = next((fields[n] for n in reversed(columns.texts) if fields[n]), "")
            speaker = fields[columns.speaker] or None if columns.speaker else None
            key = fields[0].removeprefix(prefix)
            stem = split_suffix(key)[0] if split_suffix(key)[1] in AUDIO_SUFFIXES else key
            if name := unlisted.pop(stem, None):
                yield ListedUtterance(
                    number, Listed(prefix + name), Utterance(stem, text, speaker=speaker), prefix + stem
                )
            else:
                audio = Listed(f"{prefix}{key}.wav" if stem == key else fields[0])
                yield ListedUtterance(number, audio, Utterance("", text, speaker=speaker))


def _rows(path: Path, options: Options, names: dict[str, str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines that are neither empty nor a header. A line that starts with a file's name is no header."""
    keys = {key for key in ("id", *AUDIO_FIELDS) if key not in names}
    return prose_rows(read_lines(path, encoding=options.encoding), "|", keys)
