"""CTM, as NIST's sclite and Kaldi read it: recording, channel, start, duration, word and confidence."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.transcript import Entry, as_time
from phonograph.errors import InputError
from phonograph.files import split_lines


def parse(text: str, path: Path) -> dict[str, list[Entry]]:
    """Return the words of each recording, with their times."""
    recordings: dict[str, list[Entry]] = {}
    for number, line in enumerate(split_lines(text), 1):
        if line.strip() and not line.startswith(";;"):
            try:
                name, _, start, duration, word, *_ = line.split()
                entry = as_time(start), round(as_time(start) + as_time(duration), 6), word
            except ValueError:
                raise InputError.at(path, "expected an id, channel, start, duration and word.", number) from None
            recordings.setdefault(unquote(name), []).append(entry)
    return recordings


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write a line for each spoken word, in order of time."""
    name = escape_id(options.name or Path(alignment.audio or "audio").stem)
    spoken = [(entry, word) for word in alignment.words if word.status == "aligned" and (entry := word.entry)]
    lines = []
    for (start, end, text), word in sorted(spoken, key=lambda pair: pair[0][0]):
        # Rounding down keeps the last word inside the recording.
        first, last = (int(alignment.clip(time) * 1000 + 1e-6) for time in (start, end))
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        lines.append(f"{name} 1 {first / 1000:.3f} {(last - first) / 1000:.3f} {'_'.join(text.split())}{confidence}\n")
    return "".join(lines)


def escape_id(name: str) -> str:
    """Percent-encode what would split a field or start a comment, so that different names stay different."""
    return re.sub(r"[\s%;]", lambda match: quote(match[0]), name)
