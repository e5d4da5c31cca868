"""Reading text and writing atomically."""

from phonograph.files.reading import (
    MAX_LINE_BYTES,
    StrPath,
    decode_text,
    read_blocks,
    read_bytes,
    read_lines,
    read_pieces,
    read_text,
    split_lines,
)
from phonograph.files.results import write_result
from phonograph.files.writing import atomic_folder, atomic_path, check_not_input, create_text, write_text

__all__ = [
    "MAX_LINE_BYTES",
    "StrPath",
    "atomic_folder",
    "atomic_path",
    "check_not_input",
    "create_text",
    "decode_text",
    "read_blocks",
    "read_bytes",
    "read_lines",
    "read_pieces",
    "read_text",
    "split_lines",
    "write_result",
    "write_text",
]
