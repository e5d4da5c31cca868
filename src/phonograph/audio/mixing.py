"""Mixing channels so that the speech in them is neither cancelled nor buried.

Ordinary channels are averaged. One that is in opposite phase to the loudest is inverted first. One that is far less
like speech than another, as a time code, a hum or the music around a film's centre channel is, is turned down.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from phonograph.audio.info import Samples

WINDOW_SECONDS = 20  # Each such stretch gets weights of its own.
MOST_WINDOW_SAMPLES = 1 << 23
FADE_SECONDS = 0.05  # From one window's weights to the next one's.
ANALYSIS_RATE = 8_000  # Powers and correlations need no more samples than about these.
FRAME_SECONDS = 0.04
FRAMES_PER_SPAN = 25  # Depth is measured within spans of so many frames, which hold a few syllables.

OPPOSITE_CORRELATION = -0.3
ALIKE_CORRELATION = 0.9
# A channel's depth is how far its level rises and falls within a second. A time code has under 1 dB, music about 10,
# and speech over 20.
SPEECH_DEPTH_DB = 20.0
DEPTH_RATIO = 1.4  # A channel is turned down only beside one that is this many times as deep.
DB_DOWN_PER_DB_OF_DEPTH = 3.0  # It then lies so far under that one for each decibel by which it is no speech.
CENTRE_CHANNEL = 2  # Of 5.1 and 7.1. Where it alone is like speech, it has all the dialogue.
SURROUND_GAIN = 0.1  # The others then get this on top.
TINY_POWER = 1e-14


class Mixer:
    """Turns frames x channels into one channel.

    Attributes:
        channels_differ: Whether the channels so far were more than copies of one sound.
    """

    def __init__(self, channels: int, sample_rate: int) -> None:
        self._rate, self._window = sample_rate, min(WINDOW_SECONDS * sample_rate, MOST_WINDOW_SAMPLES // channels)
        self._signs, self._gains = np.ones(channels), np.ones(channels)
        self._has_begun = False
        self.channels_differ = False

    def mix(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        """Yield the mix of consecutive blocks. It does not depend on how they are cut."""
        pending: deque[Samples] = deque()
        held = 0
        for block in blocks:
            pending.append(block)
            held += len(block)
            # The last window takes up to half of another, rather than leave a moment to be judged alone.
            while held >= 1.5 * self._window:
                yield from self._mix_window(list(_take(pending, self._window)))
                held -= self._window
        if held:
            yield from self._mix_window(list(pending))

    def _mix_window(self, blocks: list[Samples]) -> Iterator[Samples]:
        earlier = (self._signs * self._gains).astype(np.float32) if self._has_begun else None
        self._judge(blocks)
        weights, self._has_begun = (self._signs * self._gains).astype(np.float32), True
        if earlier is not None and (weights != earlier).any():
            rest = deque(blocks)
            frames = np.concatenate(list(_take(rest, round(FADE_SECONDS * self._rate))))
            fade = np.linspace(0, 1, len(frames), dtype=np.float32)
            yield _weighted_mean(frames, earlier) * (1 - fade) + _weighted_mean(frames, weights) * fade
            blocks = list(rest)
        yield from (_weighted_mean(block, weights) for block in blocks if len(block))

    def _judge(self, blocks: list[Samples]) -> None:
        """Set the signs and gains. Where a window gives no evidence, as in silence, they stay as they were."""
        stride = max(self._rate // ANALYSIS_RATE, 1)
        starts = accumulate(map(len, blocks), initial=0)
        sampled = [block[-start % stride :: stride].T for block, start in zip(blocks, starts, strict=False)]
        frame = round(FRAME_SECONDS * self._rate / stride)
        # Differences leave out offsets and rumble, which bury nothing.
        by_channel = np.empty((len(self._signs), sum(part.shape[1] for part in sampled)), np.float32)
        slopes = np.diff(np.concatenate(sampled, axis=1, out=by_channel), axis=1)
        if (count := slopes.shape[1] // frame) < 2:
            return
        framed = slopes[:, : count * frame].reshape(len(slopes), count, frame)
        powers = np.einsum("cij,cij->ci", framed, framed).astype(np.float64) / frame + TINY_POWER
        levels, depths = powers.mean(axis=1), _depths(powers)
        deepest = depths.argmax()
        is_shallow = (DEPTH_RATIO * depths < depths[deepest]) & (depths < SPEECH_DEPTH_DB)
        if is_shallow.any() or depths[deepest] >= SPEECH_DEPTH_DB:
            allowed = levels[deepest] * 10 ** (DB_DOWN_PER_DB_OF_DEPTH * (depths - SPEECH_DEPTH_DB) / 10)
            self._gains = np.where(is_shallow, np.minimum(np.sqrt(allowed / levels) / max(is_shallow.sum(), 1), 1), 1.0)
            if len(depths) in (6, 8) and np.flatnonzero(~is_shallow).tolist() == [CENTRE_CHANNEL]:
                self._gains[is_shallow] *= SURROUND_GAIN

        loudest = (levels * self._gains**2).argmax()
        covariances = np.einsum("ci,i->c", slopes, slopes[loudest]) / slopes.shape[1]
        correlations = covariances / np.sqrt(levels * levels[loudest])
        is_related = np.abs(correlations) > -OPPOSITE_CORRELATION
        # Signs count from the first related channel, so that they stay the same whichever is the loudest.
        signs = np.sign(correlations) * np.sign(correlations[is_related.argmax()])
        self._signs = np.where(is_related, signs, self._signs)
        self.channels_differ |= bool(((np.abs(correlations) < ALIKE_CORRELATION) & (levels > 2 * TINY_POWER)).any())


def _depths(powers: np.ndarray) -> np.ndarray:
    """Return for each channel the decibels between its loud and its quiet frames, in the spans that hold its energy."""
    length = min(FRAMES_PER_SPAN, powers.shape[1])
    spans = np.sort(powers[:, : powers.shape[1] // length * length].reshape(len(powers), -1, length), axis=2)
    decibels = 10 * np.log10(spans[..., -1 - length // 8] / spans[..., length // 8])
    # A span in which a sound starts out of digital silence would count without bound.
    return np.average(np.minimum(decibels, 2 * SPEECH_DEPTH_DB), axis=1, weights=spans.sum(axis=2))


def _take(blocks: deque[Samples], frames: int) -> Iterator[Samples]:
    """Remove so many frames from the front of the blocks, and yield them without copying any."""
    while frames and blocks:
        if len(block := blocks.popleft()) > frames:
            blocks.appendleft(block[frames:])
        yield block[:frames]
        frames -= min(len(block), frames)


def _weighted_mean(frames: Samples, weights: Samples) -> Samples:
    first, second, *others = (
        each if weight == 1 else each * weight for each, weight in zip(frames.T, weights, strict=True)
    )
    mixed = sum(others, first + second)
    mixed /= np.float32(len(weights))
    return mixed
