"""Reading corpora into clips, and noting each utterance that has to be left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from phonograph.annotation import Segment, Transcript, select_channels, select_tiers
from phonograph.audio import stream_audio
from phonograph.corpus import Problem, Recording
from phonograph.errors import InputError
from phonograph.models.native.features import Filterbank, Floats
from phonograph.train.data.clips import Clip, Clips, ClipWriter
from phonograph.train.data.word_table import Variants, WordTable
from phonograph.train.job import Job

JOINED_GAP, JOINED_SECONDS = 1.0, 15.0
LONGEST_SECONDS = 60
FRAMES_PER_UNIT = 3  # Units take two frames, and augmentation may quicken them.
RARE_CLIPS, RARE_SHARE, ODD_LETTERS = 5, 0.02, 4


class Remark(NamedTuple):
    """Why an utterance was not trained on, or deserves a look.

    Attributes:
        verdict: "unreadable", "left out", "odd letters" or "fits badly".
    """

    name: str
    verdict: str
    reason: str


def prepare_clips(
    job: Job, vocabulary: WordTable, filterbank: Filterbank, writer: ClipWriter, advance: Callable[[], object]
) -> list[Remark]:
    """Write a clip for each utterance that can be trained on, and return a remark on each that cannot."""
    remarks = []
    for recording in job.recordings():
        if isinstance(recording, Problem):
            remarks.append(Remark(str(recording.path), "unreadable", recording.message))
            continue
        try:
            utterances = _cut(recording, job, filterbank)
        except (InputError, OSError) as error:
            remarks.append(Remark(recording.id, "unreadable", Problem.from_error(recording.inputs[0], error).message))
            continue
        for name, text, power in utterances:
            try:
                writer.add(Clip(name, _number_words(text, power, vocabulary, filterbank.step), power))
            except InputError as error:
                remarks.append(Remark(name, "left out", str(error)))
        advance()
    return remarks


def find_odd_letters(clips: Clips, vocabulary: Sequence[Variants]) -> Iterator[Remark]:
    """Yield the clips with several letters that hardly another has: those of another script, or a wrong encoding.

    They would not fit badly, since such letters learn to sound like their own clip.
    """

    def letters_of(number: int) -> set[str]:
        return {letter for word in clips.words(number) for letter in vocabulary[word][0][0]}

    counts = Counter(letter for number in range(len(clips)) for letter in letters_of(number))
    rare = {letter for letter, count in counts.items() if count <= min(RARE_CLIPS, RARE_SHARE * len(clips))}
    for number in range(len(clips)) if rare else ():
        if len(own := sorted(letters_of(number) & rare)) >= ODD_LETTERS:
            reason = f"hardly any other has {' '.join(own)}; check its script and its encoding"
            yield Remark(clips[number].name, "odd letters", reason)


def _cut(recording: Recording, job: Job, filterbank: Filterbank) -> list[tuple[str, str, Floats]]:
    """Return each utterance's name, text and band powers. A channel is decoded once, since few formats can seek."""

    @cache
    def read(channel: int | None) -> Floats:
        return filterbank.join(stream_audio(recording.audio, filterbank.sample_rate, channel=channel))

    transcript = select_tiers(recording.read_transcript(), job.tiers)
    channels = select_channels(transcript, job.channels)
    segments, utterances = _stretches(transcript), []
    for segment in segments:
        power = read(channels.get(segment.speaker or "", segment.channel))
        start, stop = (
            None if time is None else max(round(time / filterbank.step), 0) for time in (segment.start, segment.end)
        )
        name = f"{recording.id} at {segment.start or 0:.2f} s" if len(segments) > 1 else recording.id
        utterances.append((name, transcript.spoken[slice(*segment.span)], power[start:stop]))
    return utterances


def _stretches(transcript: Transcript) -> list[Segment]:
    """Rough times, as those of subtitles or single words, may cut through speech, so neighbours are joined."""
    if all(segment.start is None and segment.end is None for segment in transcript.segments):
        whole = (0, len(transcript.text))
        return [replace(transcript.segments[0], span=whole) if len(transcript.segments) == 1 else Segment(whole)]
    stretches: list[Segment] = []
    for segment in transcript.segments:
        if transcript.rough and stretches and _runs_on(last := stretches[-1], segment):
            stretches[-1] = replace(last, span=(last.span[0], segment.span[1]), end=segment.end)
        else:
            stretches.append(segment)
    return stretches


def _runs_on(last: Segment, segment: Segment) -> bool:
    if last.start is None or last.end is None or segment.start is None or last.speaker != segment.speaker:
        return False
    return last.start <= segment.start < min(last.end + JOINED_GAP, last.start + JOINED_SECONDS)


def _number_words(text: str, power: Floats, vocabulary: WordTable, step: float) -> list[int]:
    if len(power) * step > LONGEST_SECONDS:
        raise InputError(f"it lasts over {LONGEST_SECONDS} s; give its transcript times, as in a TextGrid or SRT")
    if not power.any():
        raise InputError("it is silent" if len(power) else "its times hold no audio")
    return vocabulary.number(text, len(power) // FRAMES_PER_UNIT)
