"""The names of `phonograph.audio`, which `dataio` offers beside SpeechBrain's."""

from phonograph.audio import (
    Audio,
    AudioInfo,
    AudioSource,
    Samples,
    audio_duration,
    convert_audio,
    load_audio,
    resample_blocks,
    stream_audio,
)

__all__ = [
    "Audio",
    "AudioInfo",
    "AudioSource",
    "Samples",
    "audio_duration",
    "convert_audio",
    "load_audio",
    "resample_blocks",
    "stream_audio",
]
