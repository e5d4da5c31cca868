"""Choosing what to listen to, where a recording has several tracks, or channels that hold different speech."""

import math
from collections.abc import Callable
from dataclasses import replace

from phonograph.annotation import Alignment
from phonograph.annotation.alignment import DOUBTFUL
from phonograph.audio.sound import Sound
from phonograph.errors import InputError

CLEAR_GAIN = 1.1  # Another source must fit so many times better than the default.
# So much of the start of each track is aligned: the longer stretch if the shorter has fewer than so many sure words.
TRACK_TRIAL_SECONDS = (180.0, 1800.0)
CONVINCING_WORDS = 25
# Channels are tried one by one if their mix is doubtful, or where there are more than two, under this confidence.
SURROUND_CONFIDENCE = 0.95
MOST_TRIED_CHANNELS = 8
# Only a share of each is aligned at first, within these lengths, since the usual cause is simply a wrong text.
CHANNEL_TRIAL_SHARE = 0.25
CHANNEL_TRIAL_SECONDS = (10.0, 180.0)

Align = Callable[[Sound], Alignment]


def align_best_source(sound: Sound, align: Align, *, may_choose_channel: bool) -> Alignment:
    """Return the alignment of the track that fits the text, and of one channel if that fits better than their mix."""
    sound, alignment, remarks = _align_best_track(sound, align)
    if may_choose_channel and (better := _align_better_channel(sound, align, alignment)):
        channel, alignment = better
        remarks.append(f"Channel {channel} fits the text better than all channels mixed, and was taken.")
    return replace(alignment, remarks=(*remarks, *alignment.remarks)) if remarks else alignment


def _align_best_track(sound: Sound, align: Align) -> tuple[Sound, Alignment, list[str]]:
    """Return the track, its alignment, and a remark if it is not the main one."""
    if sound.track is not None or not (tracks := sound.tracks()):
        return sound, align(sound), []
    for seconds in TRACK_TRIAL_SECONDS:
        starts = [sound.part(track=track.number, end=seconds) for track in tracks]
        trials = [_try(align, start) for start in starts]
        fits = list(map(_fit, trials))
        is_whole = not any(start.is_trial for start in starts)
        if is_whole or max(fits) >= CONVINCING_WORDS:
            break
    best = fits.index(max(fits)) if _is_better(max(fits), fits[0]) else 0
    number, language = tracks[best]
    named = f"{number} ({language})" if language not in (None, "und") else number
    remarks = [f"Audio track {named} fits the text better than the main one, and was taken."] if best else []
    if is_whole and (trial := trials[best]):
        return starts[best], trial, remarks
    sound = sound.part(track=number)
    return sound, align(sound), remarks


def _align_better_channel(sound: Sound, align: Align, mixed: Alignment) -> tuple[int, Alignment] | None:
    channels = min(sound.distinct_channels, MOST_TRIED_CHANNELS)
    if channels == 1 or (mixed.confidence or 0.0) >= (SURROUND_CONFIDENCE if channels > 2 else DOUBTFUL):
        return None
    shortest, longest = CHANNEL_TRIAL_SECONDS
    seconds = min(max(CHANNEL_TRIAL_SHARE * mixed.duration, shortest), longest)
    fits = [_fit(_try(align, sound.part(channel=channel, end=seconds))) for channel in range(channels)]
    if not _is_better(max(fits), _fit(mixed, seconds)):
        return None
    # Somebody on another channel may speak only after the stretch that was tried.
    alone = align(sound.part(channel=(best := fits.index(max(fits)))))
    return (best, alone) if _is_better(_fit(alone), _fit(mixed)) else None


def _try(align: Align, sound: Sound) -> Alignment | None:
    try:
        return align(sound)
    except InputError:  # One track may be damaged, or too short for the text. If all are, the main one says so.
        return None


def _fit(alignment: Alignment | None, seconds: float = math.inf) -> float:
    """Return the sum of the confidences of the sure words that end within so many seconds."""
    words = alignment.words if alignment else ()
    return sum(word.confidence or 0.0 for word in words if not word.is_doubtful and (word.end or 0.0) <= seconds)


def _is_better(fit: float, default: float) -> bool:
    return fit > CLEAR_GAIN * default + DOUBTFUL
