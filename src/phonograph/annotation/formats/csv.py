"""CSV for R, pandas and spreadsheets: a row for each word, followed by a row for each of its phones."""

import csv
import io
from collections.abc import Iterator

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.files.tables import FORMULA_SIGNS

COLUMNS = ("tier", "text", "start", "end", "word", "speaker", "status", "confidence", "guessed", "overlap", "kind")


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write the table. The column `word` numbers the words from 1, and so ties each phone to its word."""
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(_rows(alignment))
    return table.getvalue()


def _rows(alignment: Alignment) -> Iterator[tuple[object, ...]]:
    clip = alignment.clip
    yield COLUMNS
    for number, (word, overlap) in enumerate(zip(alignment.words, alignment.overlaps, strict=True), 1):
        times = (None if time is None else clip(time) for time in (word.start, word.end))
        confidence = None if word.confidence is None else f"{word.confidence:.4f}"
        flags = str(word.guessed).lower(), str(overlap).lower()
        shared = str(number), as_text(word.speaker or ""), word.status, confidence, *flags, ""
        yield "word", as_text(word.text), *times, *shared
        for phone in word.phones:
            yield "phone", as_text(phone.text), clip(phone.start), clip(phone.end), *shared
    for gap in alignment.untranscribed:
        speaker = as_text(gap.speaker or "")
        yield "untranscribed", "", clip(gap.start), clip(gap.end), "", speaker, "", "", "", "", gap.kind


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    # Before Python 3.13, `csv` leaves a lone carriage return unquoted, where it would start a row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_SIGNS) else cell
