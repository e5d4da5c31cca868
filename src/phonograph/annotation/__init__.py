"""Transcripts going in and alignments coming out, with one module per file format."""

from .alignment import DOUBTFUL, Alignment, Interval, Phone, Word
from .findings import Findings
from .formats.json import parse as parse_alignment
from .formats.plaintext import parse_text
from .formats.readers import TRANSCRIPT_SUFFIXES, read_transcript
from .formats.tier_roles import select_channels, select_tiers
from .formats.writers import FORMATS, WriteOptions, format_of, render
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
    "parse_text",
    "read_transcript",
    "render",
    "select_channels",
    "select_tiers",
]
