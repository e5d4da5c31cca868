"""From the words that were heard to an alignment with its text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from phonograph.annotation import Segment, Transcript, Word
from phonograph.annotation.speakers import SENTENCE_END
from phonograph.audio.sound import Sound
from phonograph.decode.recognizer import Transcription
from phonograph.transcribe.heard import HeardWord, Hearing
from phonograph.transcribe.windows import retime

LINE_PAUSE_SECONDS = 1.5  # A pause this long ends a line, as the end of a sentence does.
SHORTEST_SENTENCE_PAUSE_SECONDS = 0.3  # After a short word with a full stop, which may be "Mr." or "J.".
LONGEST_ABBREVIATION = 4


@dataclass(frozen=True)
class Sentences(Transcription):
    """A transcription whose transcript has a line for each sentence."""

    @property
    def text(self) -> str:
        """The words with their punctuation, on one line."""
        return self.transcript.text.replace("\n", " ")


def describe(voices: Sequence[Hearing], sound: Sound, language: str | None, remarks: Sequence[str]) -> Sentences:
    """Return the result for a recording. Where several speakers were heard apart, their sentences take turns."""

    def inside(time: float) -> float:
        return min(time, int(sound.duration * 1e4) / 1e4)

    lines = sorted(
        (line for voice in voices for line in _lines(voice.words, sound.duration)), key=lambda line: line[0].start
    )
    words: list[Word] = []
    texts, segments, offset = [], [], 0
    for line in lines:
        text = ""
        for heard in line:
            text += re.sub(r"\s+", " ", heard.before) if text else heard.before.lstrip()
            start = offset + len(text)
            words.append(replace(retime(heard.word, inside), span=(start, start + len(heard.word.text))))
            text += heard.word.text + re.sub(r"\s+", " ", heard.after)
        speaker, channel = words[-1].speaker, words[-1].channel
        segments.append(Segment((offset, offset + len(text)), line[0].start, words[-1].end, speaker, channel))
        texts.append(text)
        offset += len(text) + 1
    sounds = (retime(each, inside) for voice in voices for each in voice.untranscribed if each.start < sound.duration)
    languages = Counter(heard.language for line in lines for heard in line).most_common()
    if len(languages) > 1:
        remarks = [*remarks, f"It was heard in several languages: {', '.join(code for code, _ in languages)}."]
    return Sentences(
        sound.path,
        sound.duration,
        tuple(words),
        tuple(sorted(sounds, key=lambda each: each.start)),
        Transcript("\n".join(texts), tuple(segments), rough=True),
        round(fmean([word.confidence or 0.0 for word in words] or [1.0]), 3),
        sound.cut,
        languages[0][0] if languages else language,
        tuple(remarks),
        sound.track,
    )


def _lines(words: Sequence[HeardWord], duration: float) -> Iterator[list[HeardWord]]:
    line: list[HeardWord] = []
    for word in (word for word in words if word.start < min(word.end, duration - 1e-3)):
        if line and _ends_line(line[-1], word):
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def _ends_line(last: HeardWord, following: HeardWord) -> bool:
    text, pause = last.word.text + last.after, following.start - last.end
    may_be_abbreviated = text.endswith(".") and text[0].isupper() and len(text) <= LONGEST_ABBREVIATION
    if SENTENCE_END.search(text) and not following.word.text[0].islower():
        return not may_be_abbreviated or pause >= SHORTEST_SENTENCE_PAUSE_SECONDS
    return pause >= LINE_PAUSE_SECONDS
