"""An LJSpeech folder: `metadata.csv`, whose lines are `id|text|normalised text`, and the audio in `wavs`."""

from collections.abc import Iterator
from pathlib import Path

from phonograph.dataio.corpus.folder import AUDIO_SUFFIXES, list_folder, split_suffix
from phonograph.dataio.corpus.listing import Entry, Listed, Listing
from phonograph.dataio.corpus.records import Options, Problem, Recording, Utterance
from phonograph.files import read_blocks, read_text, split_lines

METADATA = "metadata.csv"

_HEADER_NAMES = frozenset({"id", "file", "file_name", "filename", "audio", "audio_file", "path", "wav"})


def is_ljspeech(metadata: Path) -> bool:
    """Say whether this is a `metadata.csv` with bars between its fields."""
    return metadata.name == METADATA and metadata.is_file() and b"|" in next(read_blocks(metadata), b"")[:1000]


def read_ljspeech(metadata: Path, options: Options) -> Iterator[Recording | Problem]:
    """Yield a recording for each line, with the last of its texts; then the audio that no line names."""
    root = options.audio_root or metadata.parent
    prefix = "wavs/" if (root / "wavs").is_dir() else ""
    names = sorted(list_folder(root / prefix)[0])
    unlisted = {split_suffix(name)[0]: name for name in names if split_suffix(name)[1] in AUDIO_SUFFIXES}
    yield from Listing((metadata,), options).gather(_entries(metadata, prefix, unlisted, options))
    for stem, name in unlisted.items():
        audio = root / prefix / name
        missing = Problem.at(audio, f"{metadata} has no line for this audio.")
        yield missing if options.transcripts else Recording(prefix + stem, audio)


def _entries(metadata: Path, prefix: str, unlisted: dict[str, str], options: Options) -> Iterator[Entry | Problem]:
    # Quotes in this file are part of the text, so it is no CSV.
    for number, line in enumerate(split_lines(read_text(metadata, encoding=options.encoding)), 1):
        key, *texts = (field.strip() for field in line.split("|"))
        stem = key.removeprefix(prefix)
        stem = split_suffix(stem)[0] if split_suffix(stem)[1] in AUDIO_SUFFIXES else stem
        if not (key or any(texts)) or (key.lower() in _HEADER_NAMES and stem not in unlisted):
            continue
        if not texts:
            yield Problem.at(metadata, 'a line must hold a file\'s name, a "|" and its text.', number)
            continue
        name = unlisted.pop(stem, None) or (f"{stem}.wav" if stem == key else key.removeprefix(prefix))
        text = next(filter(None, reversed(texts)), "")
        yield Entry(number, Listed(prefix + name), Utterance(stem, text), prefix + stem)
