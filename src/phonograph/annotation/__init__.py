"""Transcripts going in and alignments coming out, with one module per file format."""

from .alignment import DOUBTFUL, Alignment, Interval, Phone, Word
from .findings import Findings
from .formats import FORMATS, TRANSCRIPT_SUFFIXES, WriteOptions, format_of, read_transcript, render
from .jsonfile import parse as parse_alignment
from .textgrid import select_tiers
from .transcript import Cue, Segment, Tier, Transcript

__all__ = [
    "DOUBTFUL",
    "FORMATS",
    "TRANSCRIPT_SUFFIXES",
    "Alignment",
    "Cue",
    "Findings",
    "Interval",
    "Phone",
    "Segment",
    "Tier",
    "Transcript",
    "Word",
    "WriteOptions",
    "format_of",
    "parse_alignment",
    "read_transcript",
    "render",
    "select_tiers",
]
