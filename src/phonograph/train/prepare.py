"""Reading corpora into clips, and noting each utterance that has to be left out."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from phonograph.annotation import Segment, Transcript
from phonograph.dataio import Problem, Recording, load_audio
from phonograph.errors import InputError
from phonograph.models.features import Filterbank
from phonograph.train.clips import Clip, ClipWriter
from phonograph.train.vocabulary import Vocabulary

LONGEST_SECONDS = 60
FRAMES_PER_UNIT = 3  # Units take two frames, and augmentation may quicken them.


class Remark(NamedTuple):
    """Why an utterance was not trained on, or deserves a look.

    Attributes:
        verdict: "unreadable", "left out" or "fits badly".
    """

    name: str
    verdict: str
    reason: str


def prepare_clips(
    recordings: Iterable[Recording | Problem],
    vocabulary: Vocabulary,
    filterbank: Filterbank,
    writer: ClipWriter,
    advance: Callable[[], object],
) -> list[Remark]:
    """Write a clip for each utterance that can be trained on, and return a remark on each that cannot."""
    remarks = []
    for recording in recordings:
        for result in _read(recording, vocabulary, filterbank):
            if isinstance(result, Clip):
                writer.add(result)
            else:
                remarks.append(result)
        advance()
    return remarks


def _read(recording: Recording | Problem, vocabulary: Vocabulary, filterbank: Filterbank) -> Iterator[Clip | Remark]:
    if isinstance(recording, Problem):
        yield Remark(str(recording.path), "unreadable", recording.message)
        return
    try:
        transcript = recording.read_transcript()
        segments = _timed_segments(transcript)
        for segment in segments:
            name = f"{recording.id} at {segment.start or 0:.2f} s" if len(segments) > 1 else recording.id
            start = max(segment.start or 0.0, 0.0)
            # One second more than the limit is enough to know that it is passed.
            end = max(min(start + LONGEST_SECONDS + 1, 1e9 if segment.end is None else segment.end), start)
            samples = load_audio(recording.audio, filterbank.sample_rate, channel=segment.channel, start=start, end=end)
            clip = Clip(name, [], filterbank(samples))
            yield _with_words(clip, transcript.text[slice(*segment.span)], vocabulary, filterbank.step)
    except (InputError, OSError) as error:
        yield Remark(recording.id, "unreadable", Problem.from_error(recording.inputs[0], error).message)


def _timed_segments(transcript: Transcript) -> tuple[Segment, ...]:
    if any(segment.start is not None or segment.end is not None for segment in transcript.segments):
        return transcript.segments
    return (Segment((0, len(transcript.text))),)


def _with_words(clip: Clip, text: str, vocabulary: Vocabulary, step: float) -> Clip | Remark:
    seconds = len(clip.power) * step
    try:
        if seconds > LONGEST_SECONDS:
            raise InputError(f"it lasts over {LONGEST_SECONDS} s; give its transcript times, as in a TextGrid or SRT")
        words, units = vocabulary.number(text)
        if len(clip.power) < FRAMES_PER_UNIT * units:
            raise InputError(f"its text needs {FRAMES_PER_UNIT * units * step:.1f} s, but it lasts {seconds:.1f} s")
        if not clip.power.any():
            raise InputError("it is silent")
    except InputError as error:
        return Remark(clip.name, "left out", str(error))
    return clip._replace(words=words)
