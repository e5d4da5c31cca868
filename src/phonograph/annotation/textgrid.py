"""TextGrids: a tier for each speaker going in; their words and phones coming out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.options import WriteOptions
from phonograph.annotation.praat import format_tiers, parse_tiers
from phonograph.annotation.transcript import Tier, Transcript
from phonograph.errors import InputError

_RESULT_TIER = re.compile(
    r"(?:(?P<speaker>.*) - )?(?P<level>word|phone|untranscribed)s?(?: \(input\))*", re.IGNORECASE | re.DOTALL
)
_REMARK_TIERS = {"note", "notes", "comment", "comments"}


def parse(text: str, path: Path) -> Transcript:
    """Read each interval tier as a speaker, but for tiers of remarks and those that an aligner wrote."""
    tiers = parse_tiers(text, path)
    labelled = [tier for tier in tiers if not tier.points and any(label.strip() for *_, label in tier.entries)]
    spoken = [tier for tier in labelled if not level_of(tier) and tier.name.lower() not in _REMARK_TIERS]
    return _transcript(spoken or [tier for tier in labelled if level_of(tier) == "word"], tiers).at(path)


def select_tiers(transcript: Transcript, names: Collection[str]) -> Transcript:
    """Return the transcript that only the named tiers of a TextGrid give. Other transcripts stay as they are."""
    if not transcript.tiers or not names:
        return transcript
    chosen = [tier for tier in transcript.tiers if tier.name in names and not tier.points]
    if not chosen:
        wanted, present = ", ".join(names), ", ".join(tier.name for tier in transcript.tiers)
        raise InputError(f"{transcript.path}: no interval tier is named {wanted}. The tiers are: {present}.")
    return _transcript(chosen, transcript.tiers).at(transcript.path)


def level_of(tier: Tier) -> str | None:
    """Return `word`, `phone` or `untranscribed` for a tier that is named as an aligner's result."""
    match = _RESULT_TIER.fullmatch(tier.name)
    return match["level"].lower() if match else None


def speaker_of(tier: Tier) -> str | None:
    """Return whose tier this is: `Ann` for both `Ann` and `Ann - words`, and nobody's for `words`."""
    match = _RESULT_TIER.fullmatch(tier.name)
    return match["speaker"] if match else tier.name


def _transcript(spoken: Sequence[Tier], tiers: tuple[Tier, ...]) -> Transcript:
    parts = (
        (label.strip(), start, end, speaker_of(tier))
        for tier in spoken
        for start, end, label in tier.entries
        if label.strip()
    )
    return replace(Transcript.join(parts), tiers=tiers, rough=any(map(level_of, spoken)))


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write the words and phones, then any untranscribed speech, then the input's own tiers."""
    tiers = list(result_tiers(alignment))
    names = {tier.name for tier in tiers}
    for tier in alignment.transcript.tiers:
        name = tier.name
        while name in names:
            name += " (input)"
        names.add(name)
        tiers.append(tier._replace(name=name))
    return format_tiers(tiers, alignment.duration)


def result_tiers(alignment: Alignment) -> Iterator[Tier]:
    """Yield `words` and `phones` for each speaker, then `untranscribed` for those who have any."""
    speakers, clip = alignment.by_speaker(), alignment.clip

    def tier(speaker: str | None, level: str, entries: Iterator[tuple[float, float, str]]) -> Tier:
        name = f"{speaker} - {level}" if speaker is not None and len(speakers) > 1 else level
        return Tier(name, tuple(sorted([(clip(start), clip(end), label) for start, end, label in entries])))

    for speaker, words in speakers.items():
        yield tier(speaker, "words", (entry for word in words if (entry := word.entry)))
        yield tier(speaker, "phones", ((phone.start, phone.end, phone.text) for word in words for phone in word.phones))
    gaps: dict[str | None, list[tuple[float, float, str]]] = {}
    for gap in alignment.untranscribed:
        gaps.setdefault(gap.speaker if len(speakers) > 1 else None, []).append((gap.start, gap.end, "untranscribed"))
    for speaker, entries in gaps.items():
        yield tier(speaker, "untranscribed", iter(entries))
