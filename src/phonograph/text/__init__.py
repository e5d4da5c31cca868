"""Tokens that keep their spans, and the ways in which English ones are read aloud."""

from phonograph.text.english.spoken import spoken_forms
from phonograph.text.tokens import Token, bare, fold, is_cut_off, normalize, peel, tokenize

__all__ = ["Token", "bare", "fold", "is_cut_off", "normalize", "peel", "spoken_forms", "tokenize"]
