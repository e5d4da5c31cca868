"""Write what was said as plain text."""

from itertools import groupby

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.formats.subtitles.shown_words import as_shown, without_asides


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write the words on one line, or with several speakers a line for each turn, as in "Ann: Hello."."""
    words = without_asides(alignment.words, alignment.transcript)
    shown = zip(words, as_shown(words, alignment.transcript.text), strict=True)
    spoken = [(word.speaker, text + " " * bool(gap)) for word, (text, gap) in shown if word.status != "missing"]
    is_dialogue = len({speaker for speaker, _ in spoken} - {None}) > 1
    lines = (
        f"{speaker}: " * bool(speaker) + "".join([text for _, text in turn]).rstrip()
        for speaker, turn in groupby(spoken, lambda pair: pair[0] if is_dialogue else None)
    )
    return "\n".join(lines) + "\n"
