"""Which tiers of a TextGrid, an ELAN file or a table hold speech, and whose."""

import re
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from phonograph.annotation.formats.typed.conventions import TIERS, Convention, mark_conventions
from phonograph.annotation.formats.typed.turns import name_speakers
from phonograph.annotation.transcript import Entry, Tier, Transcript
from phonograph.errors import InputError

LONE_TIER = "transcript"  # The tier of a table that names no speaker.
SLOWEST_WORDS_PER_SECOND = 0.3
SHORTEST_TURN_WORDS = 3  # On average. A tier of noises has shorter labels.

_RESULT = re.compile(
    r"(?:(?P<speaker>.*) - )?(?P<level>word|phone|untranscribed)(?:me)?s?(?: \(input\))*", re.IGNORECASE | re.DOTALL
)
# The short names are those of Toolbox and FLEx, as ELAN's templates use them: "ft@Ann", "A_phrase-gls-en".
_REMARKS = re.compile(
    r"(?<![a-z])(?:note|comment|remark|translation|gloss(?:es)?|noise|event|non-?verbal|gesture|gaze|action|syllable"
    r"|tones|topic|task|style|redact(?:ion|ed)|anonymi[sz]ation|transcriber|annotator|coder|checker|metadata|lemma"
    r"|morpheme|phonetic|ipa|kommentar|notizen|übersetzung|commentaire|traduction|comentario|traducción)s?(?![a-z])"
    r"|^(?:ref|ft[a-z]?|mb|ge|gl|ps|pos|nt|mor|gra|com)@|-(?:gls|lit|segnum|pos|cf|msa)-|_(?:word|morph)-"
    r"|^(?:KAN-|KAS-)?MAU$|^pos$|^>(?:ENV|MAC)$",
    re.IGNORECASE,
)
_PAUSES = frozenset({"sil", "sp", "<eps>", "<sil>", "<p:>"})
_WORD = re.compile(r"[^\W\d_]+")

Part = tuple[str, float | None, float | None, str | None]


def read_tiers(tiers: tuple[Tier, ...], *, remarks: Collection[str] = (), by_time: bool = False) -> Transcript:
    """Take the tiers of words for the transcript, or else each interval tier for a speaker, but for those of remarks.

    Args:
        remarks: The names of tiers that their file shows to hold no speech.
        by_time: Whether the text is in order of time, rather than tier by tier.
    """
    labelled = [tier for tier in tiers if not tier.points and any(label.strip() for *_, label in tier.entries)]
    own = [tier for tier in labelled if not level_of(tier)]
    speech = [tier for tier in own if tier.name not in remarks and not is_remark(tier.name)]
    speech = [tier for tier in speech if not _describes_the_file(tier)] or speech
    speech = [tier for tier in own if tier in speech or (tier.name not in remarks and _takes_turns(tier, speech))]
    # An alignment keeps an earlier one's tiers after its own, as "words (input)".
    words = {
        speaker_of(tier): tier for tier in reversed(labelled) if level_of(tier) == "word" and tier.name not in remarks
    }
    pinned = [tier for tier in labelled if any(tier is each for each in words.values())]
    if pinned and speech and _has_a_word_each(pinned):
        if all(_holds_most(pinned, tier) for tier in speech):
            _tell_of_other_words(speech, pinned)
            speech = []
        else:  # The words are a few targets within the sentences, or those of only some of the speakers.
            speech += [tier for tier in pinned if not _holds_most(speech, tier)]
    return _transcript(speech or pinned or own, tiers, by_time=by_time)


def read_rough(parts: Iterable[Part], *known: Convention) -> Transcript:
    """Return the transcript of texts whose times are about right, with the names and marks that were typed in them."""
    named = ((text, start, end, None if name == LONE_TIER else name) for text, start, end, name in parts)
    return mark_conventions(name_speakers(replace(Transcript.join(named), rough=True)), *known)


def select_tiers(transcript: Transcript, names: Collection[str]) -> Transcript:
    """Return the transcript that only the named tiers give. A transcript without tiers stays as it is."""
    if not transcript.tiers or not names:
        return transcript
    chosen = [tier for tier in transcript.tiers if tier.name in names and not tier.points]
    if not chosen:
        wanted, present = ", ".join(names), ", ".join(tier.name for tier in transcript.tiers)
        raise InputError.at(transcript.path, f"no interval tier is named {wanted}. The tiers are: {present}.")
    kept = {name: getattr(transcript, name) for name in ("rough", "path", "extent", "in_samples")}
    return replace(_transcript(chosen, transcript.tiers), **kept)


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
    return match["level"].lower() if match else "word" if tier.name == "ORT-MAU" else None


def speaker_of(tier: Tier) -> str | None:
    """Return whose tier this is: `Ann` for both `Ann` and `Ann - words`, and nobody's for `words`."""
    match = _RESULT.fullmatch(tier.name)
    return match["speaker"] if match else None if tier.name in (LONE_TIER, "ORT-MAU") else tier.name


def is_remark(name: str) -> bool:
    """Say whether a tier or a column of this name holds remarks on the speech."""
    return bool(_REMARKS.search(name))


def _labelled(tier: Tier) -> list[Entry]:
    pauses = _PAUSES if level_of(tier) else ()
    return [(start, end, text) for start, end, label in tier.entries if (text := label.strip()) and text not in pauses]


def _describes_the_file(tier: Tier) -> bool:
    """Whether the tier is one interval with too few words to be spoken in it, such as a date or a name."""
    start, end, label = tier.entries[0]
    return len(tier.entries) == 1 and len(label.split()) < SLOWEST_WORDS_PER_SECOND * (end - start) and end - start > 10


def _has_a_word_each(tiers: Sequence[Tier]) -> bool:
    labels = [label for tier in tiers for *_, label in _labelled(tier)]
    return all(level_of(tier) == "word" for tier in tiers) and 5 * sum(" " in label for label in labels) <= len(labels)


def _takes_turns(tier: Tier, speech: Sequence[Tier]) -> bool:
    """Whether a tier with a name such as "Note Taker" is a speaker all the same: it talks while the others do not."""
    entries = _labelled(tier)
    words, seconds = sum(len(label.split()) for *_, label in entries), sum(end - start for start, end, _ in entries)
    if _REMARKS.fullmatch(tier.name) or words < max(SHORTEST_TURN_WORDS * len(entries), seconds):
        return False
    others = sorted(entry for other in speech for entry in _labelled(other))
    starts, reached = [start for start, *_ in others], [0.0, *accumulate((end for _, end, _ in others), max)]
    middles = [(start + end) / 2 for start, end, _ in entries]
    return 2 * sum(reached[bisect_right(starts, middle)] < middle for middle in middles) > len(entries)


def _count_words(tiers: Iterable[Tier]) -> Counter[str]:
    return Counter(word for tier in tiers for *_, label in tier.entries for word in _WORD.findall(label.casefold()))


def _holds_most(tiers: Sequence[Tier], other: Tier) -> bool:
    """Whether some tiers hold most of the words of another."""
    words = _count_words([other])
    return 2 * (words & _count_words(tiers)).total() >= words.total()


def _tell_of_other_words(speech: Sequence[Tier], pinned: Sequence[Tier]) -> None:
    """The text may have been corrected in the tiers that it came from, which would else count for nothing."""
    if lacking := _count_words(speech) - _count_words(pinned):
        warnings.warn(
            f'The tier "{pinned[0].name}" is aligned, and keeps its boundaries. It lacks {lacking.total():,} word(s) '
            f'of the other tiers, such as "{next(iter(lacking))}". To align those, give --tier "{speech[0].name}".',
            stacklevel=2,
        )


def _transcript(spoken: Sequence[Tier], tiers: tuple[Tier, ...], *, by_time: bool = False) -> Transcript:
    parts = [(label, start, end, speaker_of(tier)) for tier in spoken for start, end, label in _labelled(tier)]
    if by_time:
        parts.sort(key=lambda part: part[1])
    pinned = bool(spoken) and _has_a_word_each(spoken)
    transcript = replace(Transcript.join(parts), tiers=tiers, pinned=pinned)
    return mark_conventions(transcript if pinned else name_speakers(transcript), TIERS)
