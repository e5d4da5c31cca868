"""Phone durations in frames, for training speech synthesis. With the pauses, they sum to the number of frames."""

from collections.abc import Iterator
from itertools import pairwise

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.errors import InputError

PAUSE_LABEL = "sil"
UNTRANSCRIBED = "spn"

_TOLERANCE = 1e-6


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write a line for each phone and pause: its name, a tab, and its number of frames."""
    return "".join(f"{label}\t{frames}\n" for label, frames in durations(alignment, options))


def count_frames(duration: float, options: WriteOptions) -> int:
    """Return how many frames a spectrogram of `duration` seconds has."""
    return int(duration / options.hop + _TOLERANCE) + (options.framing == "centred")


def durations(alignment: Alignment, options: WriteOptions) -> list[tuple[str, int]]:
    """Return each phone and pause with its frames. Every phone gets a frame, if there are enough of them.

    Boundaries are rounded, not lengths, so that errors never add up.
    """
    total = count_frames(alignment.duration, options)
    # A frame belongs to the phone at its middle. A centred frame's middle is at a multiple of the hop.
    offset = 1 - _TOLERANCE if options.framing == "centred" else 0.5
    timeline = list(_timeline(alignment))
    edges = [0, *(min(int(start / options.hop + offset), total) for _, start in timeline[1:]), total]
    labels = [label for label, _ in timeline]
    _widen(edges, [label != PAUSE_LABEL for label in labels])
    lengths = (end - start for start, end in pairwise(edges))
    return [(label, frames) for label, frames in zip(labels, lengths, strict=True) if frames or label != PAUSE_LABEL]


def _timeline(alignment: Alignment) -> Iterator[tuple[str, float]]:
    """Yield the label and start of stretches that cover the recording. A word without phones stands for itself."""
    spoken = [(phone.start, phone.end, phone.text) for word in alignment.words for phone in word.phones]
    for word in alignment.words:
        if not word.phones and (entry := word.entry):
            spoken.append((*entry[:2], "_".join(word.text.split()) if word.status == "aligned" else UNTRANSCRIBED))
    spoken.sort()
    if overlap := next((later for earlier, later in pairwise(spoken) if later[0] < earlier[1] - 0.02), None):
        raise InputError(
            f"{alignment.audio}: speakers overlap at {overlap[0]:.2f} s, which durations cannot express."
            " Choose one with --tier, or another format."
        )
    # A voice is trained to breathe in its pauses.
    sounds = [(gap.start, gap.end, UNTRANSCRIBED) for gap in alignment.untranscribed if gap.kind != "breath"]
    reached = 0.0
    for start, end, label in sorted(spoken + sounds):
        if start > reached + _TOLERANCE:
            yield PAUSE_LABEL, reached
        yield label, start
        reached = end
    if reached < alignment.duration - _TOLERANCE:
        yield PAUSE_LABEL, reached


def _widen(edges: list[int], needs_frame: list[bool]) -> None:
    """Push edges forwards, and then back from the end, until each stretch that needs a frame has one."""
    total = edges[-1]
    least = needs_frame if sum(needs_frame) <= total else [False] * len(needs_frame)
    for number, frames in enumerate(least):
        edges[number + 1] = max(edges[number + 1], edges[number] + frames)
    edges[-1] = total
    for number in reversed(range(1, len(least))):
        edges[number] = min(edges[number], edges[number + 1] - least[number])
