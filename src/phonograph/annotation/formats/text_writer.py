"""Write what was said as plain text."""

from itertools import groupby

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.formats.subtitles.shown_words import as_shown, without_asides

TURN_PAUSE_SECONDS = 0.3  # In so long a pause, another speaker's turn may come.


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write the words on one line, or with several speakers a line for each turn, as in "Ann: Hello."."""
    words = without_asides(alignment.words, alignment.transcript)
    shown = zip(words, as_shown(words, alignment.transcript.text), strict=True)
    spoken = _in_turn([(word, text + " " * bool(gap)) for word, (text, gap) in shown if word.status != "missing"])
    is_dialogue = len({speaker for speaker, _ in spoken} - {None}) > 1
    lines = (
        f"{speaker}: " * bool(speaker) + "".join([text for _, text in turn]).rstrip()
        for speaker, turn in groupby(spoken, lambda pair: pair[0] if is_dialogue else None)
    )
    return "\n".join(lines) + "\n"


def _in_turn(words: list[tuple[Word, str]]) -> list[tuple[str | None, str]]:
    """Return each word's speaker and text, with the stretches between pauses in order of time, as tiers are not."""
    keyed, stretch_start, reached, speaker = [], 0.0, 0.0, None
    for word, text in words:
        if entry := word.entry:
            if word.speaker != speaker or entry[0] - reached >= TURN_PAUSE_SECONDS:
                stretch_start = entry[0]
            reached, speaker = entry[1], word.speaker
        keyed.append((stretch_start, word.speaker, text))
    return [(speaker, text) for _, speaker, text in sorted(keyed, key=lambda each: each[0])]
