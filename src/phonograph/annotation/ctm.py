"""CTM, as NIST's sclite and Kaldi read it: recording, channel, start, duration, word and confidence."""

import re
from pathlib import Path
from urllib.parse import quote

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.options import WriteOptions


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
