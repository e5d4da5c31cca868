"""Which columns of a timed table hold text, and whose it is."""

import re
from collections.abc import Sequence
from pathlib import Path

from phonograph.annotation.formats.tables.column_names import ColumnName, places_of
from phonograph.annotation.formats.tables.times import (
    Column,
    TimeColumns,
    is_time,
)
from phonograph.annotation.formats.tier_roles import LONE_TIER, is_remark
from phonograph.annotation.formats.typed.turns import first_spellings
from phonograph.errors import InputError

_AUDIO_NAME = re.compile(r"\S.*\.(?:wav|flac|mp3|m4a|ogg|opus|sph|aiff?|mp4)", re.IGNORECASE)

Voice = tuple[Column, Column]


def find_voices(
    columns: Sequence[Column], header: Sequence[str], names: Sequence[ColumnName], times: TimeColumns, path: Path
) -> list[Voice]:
    """Return each column of text, with the name of the tier for each of its rows."""
    count = len(columns[0])
    for column in columns:
        if all(map(_AUDIO_NAME.fullmatch, column)) and len(set(column)) > 1:
            raise InputError.at(path, "its rows name several audio files. Give it alone, as a corpus.")
    free = [
        place
        for place, (name, column) in enumerate(zip(names, columns, strict=True))
        if name.role is None and place not in times and any(cell and not is_time(cell) for cell in column)
        if not all(map(_AUDIO_NAME.fullmatch, column))
    ]
    titled = {place: header[place] for place in free if place < len(header) and header[place]}
    remarks: list[Voice] = [([title] * count, columns[place]) for place, title in titled.items() if is_remark(title)]
    free = [place for place in free if not is_remark(titled.get(place, ""))]
    texts, speakers = places_of(names, "text"), places_of(names, "speaker")
    # An audio editor calls the text of a marker its name.
    sentences = [place for place in speakers if 2 * sum(len(cell.split()) > 5 for cell in columns[place]) > count]
    texts = [place for place in (*texts, *sentences) if any(columns[place])] or texts
    speakers = [place for place in speakers if place not in sentences]
    if not texts and not speakers and titled.keys() >= set(free) and _take_turns([columns[place] for place in free]):
        return [*(([titled[place]] * count, columns[place]) for place in free), *remarks]
    if not texts and not free:
        # Numbers alone may be what is said, if they come last.
        last = len(columns) - 1
        return (
            [([LONE_TIER] * count, columns[last])]
            if last > max(times.start, times.end or 0) and not header
            else remarks
        )
    text = texts[0] if texts else max(free, key=lambda place: (len(set(" ".join(columns[place]).split())), place))
    speakers += [place for place in free if place != text and not sentences and _may_name_speakers(columns[place])]
    # Beside a column that names the speakers, another may name the recording or the corpus.
    speaker = next((place for place in speakers if len(set(columns[place])) > 1), speakers[0] if speakers else None)
    return [([LONE_TIER] * count if speaker is None else _tier_names(columns[speaker]), columns[text]), *remarks]


def _take_turns(columns: Sequence[Column]) -> bool:
    """Whether there are several columns, each with gaps, as where ELAN gives each tier a column."""
    return len(columns) > 1 and not any(map(all, columns))


def _may_name_speakers(column: Column) -> bool:
    """Names are short, and in a long table they recur, as the ids of utterances do not."""
    names = set(column)
    return all(len(name.split()) <= 5 for name in names) and (len(column) < 10 or 4 * len(names) <= 3 * len(column))


def _tier_names(column: Column) -> list[str]:
    """Return the names without a colon, each as first spelled. Where a row has none, the one above goes on speaking."""
    names: list[str] = []
    for cell in column:
        names.append(cell.rstrip(": ") or (names[-1] if names else ""))
    spellings = first_spellings(names)
    return [spellings[name] or LONE_TIER for name in names]
