"""Transcripts going in and alignments coming out, with one module per file format."""

from .alignment import DOUBTFUL, Alignment, Interval, Phone, Word
from .formats import FORMATS, TRANSCRIPT_SUFFIXES, WriteOptions, format_of, read_transcript, render
from .textgrid import select_tiers
from .transcript import Cue, Segment, Tier, Transcript

__all__ = [
    "DOUBTFUL",
    "FORMATS",
    "TRANSCRIPT_SUFFIXES",
    "Alignment",
    "Cue",
    "Interval",
    "Phone",
    "Segment",
    "Tier",
    "Transcript",
    "Word",
    "WriteOptions",
    "format_of",
    "read_transcript",
    "render",
    "select_tiers",
]
