"""An alignment as the tiers of a TextGrid."""

from collections.abc import Iterable, Iterator

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.formats.textgrid_syntax import format_tiers
from phonograph.annotation.transcript import Entry, Tier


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

    def tier(speaker: str | None, level: str, entries: Iterable[Entry]) -> Tier:
        name = f"{speaker} - {level}" if speaker is not None and len(speakers) > 1 else level
        return Tier(name, tuple(sorted([(clip(start), clip(end), label) for start, end, label in entries])))

    for speaker, words in speakers.items():
        yield tier(speaker, "words", (entry for word in words if (entry := word.entry)))
        yield tier(speaker, "phones", ((phone.start, phone.end, phone.text) for word in words for phone in word.phones))
    gaps: dict[str | None, list[Entry]] = {speaker: [] for speaker in speakers}
    for gap in alignment.untranscribed:
        gaps.setdefault(gap.speaker if len(speakers) > 1 else None, []).append((gap.start, gap.end, "untranscribed"))
    yield from (tier(speaker, "untranscribed", entries) for speaker, entries in gaps.items() if entries)
