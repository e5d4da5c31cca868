"""Write a recording's clips in one pass over its audio, holding little more than one clip at a time."""

import wave
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from phonograph.audio import Audio, Samples, stream_audio
from phonograph.audio.backends import open_audio
from phonograph.clips.plan import Clip

_FULL_SCALE = 2**15


def read_clips(audio: Audio, track: int | None, clips: Sequence[Clip]) -> Iterator[tuple[Clip, Samples, int]]:
    """Yield each clip with its samples and their rate, which is the recording's own, from its speaker's channel."""
    with open_audio(audio, track=track) as decoder:
        rate = decoder.info.sample_rate
    for channel in dict.fromkeys(clip.words[0].channel for clip in clips):
        own = [clip for clip in clips if clip.words[0].channel == channel]
        with closing(stream_audio(audio, rate, channel=channel, track=track)) as blocks:
            stretches = ((round(clip.start * rate), round(clip.end * rate)) for clip in own)
            for clip, samples in zip(own, _cut(blocks, stretches), strict=True):
                yield clip, samples, rate


def _cut(blocks: Iterator[Samples], stretches: Iterable[tuple[int, int]]) -> Iterator[Samples]:
    """The stretches are in order and do not overlap."""
    block, offset = np.empty(0, np.float32), 0
    for start, stop in stretches:
        parts = [block[max(start - offset, 0) : stop - offset]]
        while offset + len(block) < stop and (following := next(blocks, None)) is not None:
            block, offset = following, offset + len(block)
            if offset + len(block) > start:
                parts.append(block[max(start - offset, 0) : stop - offset])
        yield np.concatenate(parts)


def write_wav(samples: Samples, rate: int, path: Path) -> None:
    """Write 16 bits, as LJSpeech has. A recording of that depth keeps its very samples."""
    integers = np.clip(np.rint(samples * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate, len(samples), "NONE", ""))
        wav.writeframes(integers.tobytes())
