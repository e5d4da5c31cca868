"""Audio for Praat, which opens few formats and puts MP3 on a clock of its own."""

import numpy as np
import soundfile

from phonograph.audio.backends import open_audio, read_frames
from phonograph.audio.mixing import Mixer
from phonograph.audio.sources import Audio
from phonograph.files import StrPath, atomic_path

_PRAAT_FORMATS = {"WAV", "WAVEX", "AIFF", "AU", "NIST", "FLAC", "OGG"}
_PRAAT_SUBTYPES = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW", "VORBIS", "OPUS")
_MOST_FLAC_CHANNELS = 8


def praat_mismatch(source: Audio) -> str | None:
    """Return a clause on why Praat would not show the samples that are aligned, or None if it would."""
    with open_audio(source) as decoder:
        info = decoder.info
    if info.format == "MP3":
        return "Praat decodes MP3 some tens of milliseconds away from the standard"
    if info.format not in _PRAAT_FORMATS or not info.subtype.startswith(_PRAAT_SUBTYPES):
        return "Praat cannot open it"
    return None


def copy_to_flac(source: Audio, path: StrPath, *, track: int | None = None) -> None:
    """Write a recording as FLAC, atomically and in bounded memory, with the samples and the times that are aligned.

    It keeps the sample rate and the channels; more than eight, which FLAC cannot hold, are mixed.

    Args:
        track: Among the audio tracks, from 0. By default the main one.
    """
    with open_audio(source, track=track) as decoder, atomic_path(path) as scratch, scratch.open("wb") as file:
        info, blocks = decoder.info, read_frames(decoder)
        channels, bits = info.channels, 24 if info.bits_per_sample > 16 else 16
        if channels > _MOST_FLAC_CHANNELS:
            channels, blocks = 1, Mixer(channels, info.sample_rate).mix(blocks)
        with soundfile.SoundFile(file, "w", info.sample_rate, channels, f"PCM_{bits}", format="FLAC") as copy:
            full_scale = 2 ** (bits - 1)
            for block in blocks:
                # Given floats, libsndfile would scale by one less than it does in reading.
                whole = np.clip(np.rint(block * full_scale), -full_scale, full_scale - 1).astype(np.int32)
                copy.write(whole << 32 - bits)
