"""The sound of passages, as Opus small enough to stand inside a page."""

import base64
import io
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from phonograph.audio import Audio, stream_audio

RATE = 16_000


def encode_clips(
    audio: Audio,
    stretches: list[tuple[float, float, int]],
    audible: list[tuple[float, float]],
    channel: int | None,
    track: int | None,
) -> Iterator[str]:
    """Yield Ogg Opus in base 64 for each start, end and bit rate, in order of time. The audio is read once.

    Args:
        audible: The only parts of the recording that may be heard, in order. All else is made silent.
    """
    offset = stretches[0][0]
    blocks = stream_audio(audio, RATE, start=offset, end=stretches[-1][1], channel=channel, track=track)
    spans = [(round((start - offset) * RATE), round((end - offset) * RATE)) for start, end, _ in stretches]
    edges = np.ravel(audible)
    for samples, (start, _, bit_rate) in zip(_slices(blocks, spans), stretches, strict=True):
        samples *= edges.searchsorted(start + np.arange(len(samples)) / RATE, side="right") % 2
        yield base64.b64encode(_opus(samples, bit_rate)).decode()


def _slices(blocks: Iterable[NDArray[np.float32]], spans: list[tuple[int, int]]) -> Iterator[NDArray[np.float32]]:
    remaining = iter(blocks)
    block, position = np.empty(0, np.float32), 0
    for first, stop in spans:
        samples = np.zeros(max(stop - first, 1), np.float32)
        while True:
            part = block[max(first - position, 0) : max(stop - position, 0)]
            samples[max(position - first, 0) :][: len(part)] = part
            if position + len(block) >= stop or (following := next(remaining, None)) is None:
                break
            block, position = following, position + len(block)
        yield samples


def _opus(samples: NDArray[np.float32], bit_rate: int) -> bytes:
    import av

    # Quiet recordings are raised, both to be heard and because the codec spends its bits by loudness.
    frame = av.AudioFrame.from_ndarray(samples[None] * (0.8 / max(np.abs(samples).max(), 0.02)), "flt", "mono")
    frame.sample_rate, frame.pts = RATE, 0
    file = io.BytesIO()
    with av.open(file, "w", "ogg", options={"fflags": "+bitexact"}) as container:
        options = {"b": str(bit_rate), "compression_level": "0", "frame_duration": "60", "application": "audio"}
        stream = container.add_stream("libopus", RATE, options, layout="mono", format="flt")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
