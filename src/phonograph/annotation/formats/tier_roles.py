"""Which tiers of a TextGrid or a table hold speech, and whose."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from phonograph.annotation.transcript import Tier, Transcript
from phonograph.errors import InputError

_RESULT = re.compile(
    r"(?:(?P<speaker>.*) - )?(?P<level>word|phone|untranscribed)s?(?: \(input\))*", re.IGNORECASE | re.DOTALL
)
# The short names are those of Toolbox and FLEx, as ELAN's templates use them: "ft@Ann", "A_phrase-gls-en".
_REMARKS = re.compile(
    r"(?<![a-z])(?:note|comment|translation|gloss(?:es)?|noise|gesture|syllable|tones|topic)s?(?![a-z])"
    r"|^(?:ref|ft[a-z]?|mb|ge|gl|ps|pos|nt)@|-(?:gls|lit|segnum|pos|cf|msa)-|_(?:word|morph)-",
    re.IGNORECASE,
)


def read_tiers(tiers: tuple[Tier, ...]) -> Transcript:
    """Take each interval tier for a speaker, but for tiers of remarks and those that an aligner wrote.

    Failing those, the words of an earlier result serve, or else whatever there is.
    """
    labelled = [tier for tier in tiers if not tier.points and any(label.strip() for *_, label in tier.entries)]
    own = [tier for tier in labelled if not level_of(tier)]
    speech = [tier for tier in own if not _REMARKS.search(tier.name)]
    return _transcript(speech or [tier for tier in labelled if level_of(tier) == "word"] or own, tiers)


def select_tiers(transcript: Transcript, names: Collection[str]) -> Transcript:
    """Return the transcript that only the named tiers give. A transcript without tiers stays as it is."""
    if not transcript.tiers or not names:
        return transcript
    chosen = [tier for tier in transcript.tiers if tier.name in names and not tier.points]
    if not chosen:
        wanted, present = ", ".join(names), ", ".join(tier.name for tier in transcript.tiers)
        raise InputError.at(transcript.path, f"no interval tier is named {wanted}. The tiers are: {present}.")
    return _transcript(chosen, transcript.tiers).at(transcript.path)


def select_channels(transcript: Transcript, channels: Mapping[str, int]) -> dict[str, int]:
    """Return those of a corpus's channels, by speaker, that concern this transcript.

    Raises:
        InputError: If a name seems misspelt: it is absent, while a speaker has no channel.
    """
    speakers, tiers = transcript.speakers, [tier.name for tier in transcript.tiers]
    absent = [name for name in channels if name not in (*speakers, *tiers)]
    if absent and any(speaker not in channels for speaker in speakers):
        raise InputError(
            f'{transcript.path}: "{absent[0]}" is given a channel, but the speakers are {", ".join(speakers)}.'
        )
    return {name: channel for name, channel in channels.items() if name in speakers}


def level_of(tier: Tier) -> str | None:
    """Return `word`, `phone` or `untranscribed` for a tier that is named as an aligner's result."""
    match = _RESULT.fullmatch(tier.name)
    return match["level"].lower() if match else None


def speaker_of(tier: Tier) -> str | None:
    """Return whose tier this is: `Ann` for both `Ann` and `Ann - words`, and nobody's for `words`."""
    match = _RESULT.fullmatch(tier.name)
    return match["speaker"] if match else tier.name


def _transcript(spoken: Sequence[Tier], tiers: tuple[Tier, ...]) -> Transcript:
    parts = (
        (label.strip(), start, end, speaker_of(tier))
        for tier in spoken
        for start, end, label in tier.entries
        if label.strip()
    )
    return replace(Transcript.join(parts), tiers=tiers, rough=any(map(level_of, spoken)))
