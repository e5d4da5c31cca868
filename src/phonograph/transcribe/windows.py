"""The speech of a recording, packed into windows that Whisper can take and that end in pauses."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from phonograph.annotation import Interval, Word
from phonograph.audio import Samples

SAMPLE_RATE = 16_000
FRAME_SAMPLES = 512  # As the voice detector takes them.
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE

BLOCK_SECONDS = 16.0  # The detector starts afresh for each block, since after long music it is slow to hear speech.
CONTEXT_SECONDS = 2.0  # On either side of a block.
LEVEL_SECONDS = 1.5  # The detector is deaf to faint speech, so it hears audio at the level of the peak within this.
LEVEL_PEAK = 0.5
MAX_LOCAL_GAIN = 10.0  # Over the gain of the whole block, so that a murmur in the background stays one.

# The thresholds are low, since a song or a distant voice scores little, and the aligner checks what Whisper writes.
ONSET_PROBABILITY = 0.35
ONSET_SECONDS = 0.06  # An onset is a mean over this on either side, since a click may score for one frame.
SUSTAIN_PROBABILITY = 0.1
SUSTAIN_SECONDS = 1.5  # So near an onset, the lower probability is enough.
MARGIN_SECONDS = 0.45  # Kept on either side of speech.

LONGEST_SECONDS = 29.9
EARLIEST_CUT_SECONDS = 20.0
PAUSE_SCALES_SECONDS = (0.05, 0.2, 0.5)  # A cut is judged by the speech within each of these of it.
EARLY_CUT_PENALTY = 0.02  # For each second by which a window is short, in the unit of a probability.

Detector = Callable[[Samples], NDArray[np.float32]]
"""Returns the probability of speech in each frame of some whole frames."""

Timed = TypeVar("Timed", Word, Interval)


@dataclass(frozen=True)
class Window:
    """Frames of audio that were taken, in order, from a longer source.

    Attributes:
        frames: Frames x samples.
        speech: For each frame, the probability that someone speaks.
        places: For each frame, its number in the source.
    """

    frames: Samples
    speech: NDArray[np.float32]
    places: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, chosen: slice | NDArray[np.bool_]) -> Self:
        return type(self)(self.frames[chosen], self.speech[chosen], self.places[chosen])

    def __add__(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.frames, other.frames]),
            np.concatenate([self.speech, other.speech]),
            np.concatenate([self.places, other.places]),
        )

    @property
    def samples(self) -> Samples:
        """The audio on one axis."""
        return self.frames.reshape(-1)

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self) * FRAME_SECONDS

    def excerpt(self, chosen: NDArray[np.bool_]) -> Self:
        """Return a window whose source is this one, of the chosen frames with silence around them."""
        muted = type(self)(self.frames * chosen[:, None], self.speech * chosen, np.arange(len(self)))
        return muted[widen(chosen, MARGIN_SECONDS / 2)]

    def shift_of(self, timed: Word | Interval) -> float:
        """Return how many seconds later the middle of a word or an interval lies in the source."""
        frame = min(int(middle(timed) / FRAME_SECONDS), len(self) - 1)
        return float(self.places[frame] - frame) * FRAME_SECONDS

    def to_source(self, timed: Timed) -> Timed:
        """Return a word or an interval of this window at its time in the source."""
        shift = self.shift_of(timed)
        return retime(timed, lambda time: time + shift)


def middle(timed: Word | Interval) -> float:
    """Return the time halfway through a word or an interval."""
    return ((timed.start or 0.0) + (timed.end or 0.0)) / 2


def retime(timed: Timed, change: Callable[[float], float]) -> Timed:
    """Return a word with its phones, or an interval, with each time changed."""

    def moved(each):  # type: ignore[no-untyped-def]
        return replace(each, start=round(change(each.start), 4), end=round(change(each.end), 4))

    return moved(replace(timed, phones=tuple(map(moved, timed.phones))) if isinstance(timed, Word) else timed)


def count_frames(seconds: float) -> int:
    """Return the nearest whole number of frames."""
    return round(seconds / FRAME_SECONDS)


def widen(values: NDArray, seconds: float) -> NDArray:
    """Return for each frame the greatest value within so many seconds of it."""
    return _neighbourhoods(values, seconds).max(axis=1)


def in_frames(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Yield blocks of any lengths as frames x samples. Silence fills the last frame."""
    rest = np.zeros(0, np.float32)
    for block in blocks:
        samples = np.concatenate([rest, block])
        whole, rest = np.split(samples, [len(samples) // FRAME_SAMPLES * FRAME_SAMPLES])
        yield whole.reshape(-1, FRAME_SAMPLES)
    yield np.pad(rest, (0, -len(rest) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES)


def find_speech(blocks: Iterable[Samples], detect: Detector) -> Iterator[Window]:
    """Yield in order the frames that may hold speech, with their margins, given blocks of frames x samples."""
    size, context = count_frames(BLOCK_SECONDS), count_frames(CONTEXT_SECONDS)
    pending, first, done = np.zeros((0, FRAME_SAMPLES), np.float32), 0, 0
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) >= done + size + context:
            yield _speech_in(pending[: done + size + context], first, slice(done, done + size), detect)
            pending, first, done = pending[done + size - context :], first + done + size - context, context
    if len(pending) > done:
        yield _speech_in(pending, first, slice(done, None), detect)


def pack(stretches: Iterable[Window]) -> Iterator[Window]:
    """Yield the same frames in windows that are as full as their pauses allow."""
    longest, pending = count_frames(LONGEST_SECONDS), None
    for stretch in stretches:
        pending = stretch if pending is None else pending + stretch
        while len(pending) > longest:
            cut = best_cut(pending, count_frames(EARLIEST_CUT_SECONDS), longest, EARLY_CUT_PENALTY)
            yield pending[:cut]
            pending = pending[cut:]
    if pending:
        yield pending


def best_cut(window: Window, first: int, stop: int, early_penalty: float = 0.0) -> int:
    """Return the frame in this range that lies deepest in a pause. Where there is none, faintness decides."""
    levels = window.frames.std(axis=1)
    activity = window.speech + levels / max(levels.max(), 1e-9)
    nearby = np.mean([_smooth(activity, seconds) for seconds in PAUSE_SCALES_SECONDS], axis=0)
    return first + int(np.argmin(nearby[first:stop] - early_penalty * FRAME_SECONDS * np.arange(stop - first)))


def _smooth(values: NDArray, seconds: float) -> NDArray:
    return _neighbourhoods(values, seconds).mean(axis=1)


def _neighbourhoods(values: NDArray, seconds: float) -> NDArray:
    reach = count_frames(seconds)
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)


def _speech_in(frames: Samples, first: int, wanted: slice, detect: Detector) -> Window:
    centred = frames - frames.mean()
    peaks = widen(np.abs(centred).max(axis=1), LEVEL_SECONDS)
    gains = LEVEL_PEAK / np.maximum(peaks, max(peaks.max() / MAX_LOCAL_GAIN, 1e-4))
    speech = detect((centred * gains[:, None]).astype(np.float32).reshape(-1)).reshape(-1)
    voiced = (speech > SUSTAIN_PROBABILITY) & widen(_smooth(speech, ONSET_SECONDS) > ONSET_PROBABILITY, SUSTAIN_SECONDS)
    return Window(frames, speech, first + np.arange(len(frames)))[wanted][widen(voiced, MARGIN_SECONDS)[wanted]]
