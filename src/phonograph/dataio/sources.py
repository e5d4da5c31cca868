"""The names of `phonograph.audio` and `phonograph.corpus`, which `dataio` offers beside SpeechBrain's."""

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
from phonograph.corpus import Problem, Recording, Utterance, is_corpus, read_corpus

__all__ = [
    "Audio",
    "AudioInfo",
    "AudioSource",
    "Problem",
    "Recording",
    "Samples",
    "Utterance",
    "audio_duration",
    "convert_audio",
    "is_corpus",
    "load_audio",
    "read_corpus",
    "resample_blocks",
    "stream_audio",
]
