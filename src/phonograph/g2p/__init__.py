"""Pronunciations: from a user's lexicon, a dictionary, the context of a homograph, or a trained guess."""

from phonograph.g2p.languages.recognition import detect_language
from phonograph.g2p.lexicon import as_lexicon, format_guesses, load_lexicon, read_lexicon, write_guesses, write_lexicon
from phonograph.g2p.phoneset import PhoneSet, strip_stress, to_ipa
from phonograph.g2p.pronouncer import Pronouncer, Pronunciation
from phonograph.g2p.variants import Variant

__all__ = [
    "PhoneSet",
    "Pronouncer",
    "Pronunciation",
    "Variant",
    "as_lexicon",
    "detect_language",
    "format_guesses",
    "load_lexicon",
    "read_lexicon",
    "strip_stress",
    "to_ipa",
    "write_guesses",
    "write_lexicon",
]
