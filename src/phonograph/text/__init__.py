"""Tokens that keep their spans, and the ways in which each language reads them aloud."""

from phonograph.text.language import Language, find_language, spoken_forms, tokenize
from phonograph.text.tokens import Token, bare, fold, is_cut_off, normalize, peel

__all__ = [
    "Language",
    "Token",
    "bare",
    "find_language",
    "fold",
    "is_cut_off",
    "normalize",
    "peel",
    "spoken_forms",
    "tokenize",
]
