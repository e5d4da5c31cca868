"""The names of `phonograph.corpus`, which `dataio` offers beside SpeechBrain's."""

from phonograph.corpus import Problem, Recording, Utterance, is_corpus, read_corpus

__all__ = ["Problem", "Recording", "Utterance", "is_corpus", "read_corpus"]
