"""Choosing what to listen to, where a recording has several tracks, or channels that hold different speech."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from phonograph.annotation import Alignment
from phonograph.annotation.alignment import DOUBTFUL
from phonograph.annotation.drift import CONVINCING_PHONES, count_sure_phones
from phonograph.audio.sound import Sound
from phonograph.errors import InputError

TRIAL_SECONDS = (180.0, 1800.0)  # The start of each candidate is aligned; more of it if no words are found there.
CLEAR_GAIN = 1.1  # A candidate must fit so many times better than the default.
SURROUND_CONFIDENCE = 0.95  # Under this, the channels of a file with more than two are tried one by one.
MOST_TRIED_CHANNELS = 8

Align = Callable[[Sound], Alignment]


def align_best_source(sound: Sound, align: Align, *, may_choose_channel: bool) -> Alignment:
    """Return the alignment of the track that fits the text, and of one channel if that fits better than their mix."""
    remarks, alignment = [], None
    if sound.track is None and (tracks := sound.tracks()):
        best, alignment = _choose([sound.part(track=track.number) for track in tracks], align)
        sound = sound.part(track=tracks[best].number) if alignment is None else alignment[0]
        if best:
            language = f" ({tracks[best].language})" if tracks[best].language not in (None, "und") else ""
            remarks.append(
                f"Audio track {sound.track}{language} fits the text better than the main one, and was taken."
            )
    result = align(sound) if alignment is None else alignment[1]

    channels = min(sound.distinct_channels, MOST_TRIED_CHANNELS)
    if may_choose_channel and channels > 1 and result.confidence < (SURROUND_CONFIDENCE if channels > 2 else DOUBTFUL):
        best, alignment = _choose([sound, *(sound.part(channel=channel) for channel in range(channels))], align)
        if best:
            alone = align(sound.part(channel=best - 1)) if alignment is None else alignment[1]
            # Somebody on another channel may speak only after the stretch that was tried.
            if _fit(alone) > CLEAR_GAIN * _fit(result):
                result = alone
                remarks.append(f"Channel {best - 1} fits the text better than all channels mixed, and was taken.")
    return replace(result, remarks=(*remarks, *result.remarks)) if remarks else result


def _choose(candidates: Sequence[Sound], align: Align) -> tuple[int, tuple[Sound, Alignment] | None]:
    """Return which candidate fits best, the first by default; and it with its alignment, if all of it was tried."""
    for seconds in TRIAL_SECONDS:
        starts = [candidate.part(end=seconds) for candidate in candidates]
        trials = [_try(align, start) for start in starts]
        fits = [_fit(trial) if trial else 0.0 for trial in trials]
        best = fits.index(max(fits)) if max(fits) > CLEAR_GAIN * fits[0] else 0
        if all(start.duration < seconds for start in starts):
            trial = trials[best]
            return best, (starts[best], trial) if trial else None
        if trials[best] and count_sure_phones(trials[best].words) >= 5 * CONVINCING_PHONES:
            break
    return best, None


def _try(align: Align, sound: Sound) -> Alignment | None:
    try:
        return align(sound)
    except InputError:  # One track may be damaged, or too short for the text. If all are, the main one says so.
        return None


def _fit(alignment: Alignment) -> float:
    return sum(word.confidence or 0.0 for word in alignment.words if not word.is_doubtful)
