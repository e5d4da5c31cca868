"""Finding the part of a long text that a recording holds, such as one chapter of a book.

Only the text's distinct words are pronounced for this. Some samples of the units that are heard then vote for the
place in the text at which most of their rare runs stand in step.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np

from phonograph.align.choices import WordChoices
from phonograph.align.long_audio.anchors import SEED_UNITS, number_runs
from phonograph.align.passages import segments_of
from phonograph.annotation import Transcript, Word
from phonograph.annotation.alignment import DOUBTFUL
from phonograph.annotation.drift import CONVINCING_PHONES, count_sure_phones
from phonograph.annotation.transcript import Span
from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Indices
from phonograph.text import Language, tokenize

FAST_UNITS_PER_SECOND = 18
SAMPLE_UNITS = 120
MOST_SAMPLES = 40
BAND_UNITS = 12  # Runs are in step if their distances in the audio and in the text differ by about so many at most.
CLEAR_LEAD = 1.5  # A sample's place is trusted if it has so many times the votes of any other.
# The part reaches past the outermost such places by this many times what is heard beyond them, and then a margin.
PACE_ALLOWANCE = 1.5
MARGIN_UNITS = 60

# The audio is called a part of the text if so many words, and such a share of all, lie before and after it.
FEWEST_WORDS_OUTSIDE = 20
LEAST_SHARE_OUTSIDE = 0.25
QUOTED_WORDS = 5


class Excerpt(NamedTuple):
    """A transcript of which all but a part is blank, and the words and notes outside that part."""

    transcript: Transcript
    outside: list[Word]


def find_excerpt(
    transcript: Transcript, heard: Indices, seconds: float, choices: WordChoices, language: Language
) -> Excerpt:
    """Return the part of a transcript that is likeliest to be what was heard in so many seconds, with margins."""
    tokens = tokenize(transcript.spoken, language=language)
    spellings, inner = _spell_each(list(dict.fromkeys(token.text for token in tokens if not token.is_note)), choices)
    spelt = [spellings.get(token.text, ()) for token in tokens]
    written = np.fromiter(chain.from_iterable(spelt), np.int64)
    if len(written) <= FAST_UNITS_PER_SECOND * seconds:  # Some scripts take many bytes to say little.
        return Excerpt(transcript, [])
    if min(len(heard), len(written)) < SEED_UNITS:
        start = stop = 0
    else:
        ends = np.cumsum(np.fromiter(map(len, spelt), np.int64))
        first, last = np.searchsorted(ends, _locate(heard, written)).clip(0, len(tokens) - 1).tolist()
        start, stop = tokens[first].span[0], tokens[last].span[1]
    for span in transcript.optional:  # Such a stretch is kept whole.
        start, stop = span[0] if span[0] < start < span[1] else start, span[1] if span[0] < stop < span[1] else stop
    outside = [(span, True) for span in transcript.asides if not start <= span[0] < stop]
    for token in tokens:
        if start <= (offset := token.span[0]) < stop:
            continue
        if spans := inner.get(token.text):
            outside += [((offset + span[0], offset + span[1]), False) for span in spans]
        else:
            outside.append((token.span, token.is_note))
    return Excerpt(_keep_only(transcript, start, stop), _unspoken_words(transcript, outside))


def find_spoken_part(words: Sequence[Word]) -> range | None:
    """Return the words from the first to the last that were heard, if these are sure and much lies outside them."""
    sure = [place for place, word in enumerate(words) if word.status == "aligned" and not word.is_doubtful]
    if not sure:
        return None
    part = range(sure[0], sure[-1] + 1)
    outside = sum(word.status == "missing" for word in chain(words[: part.start], words[part.stop :]))
    if outside < max(FEWEST_WORDS_OUTSIDE, LEAST_SHARE_OUTSIDE * len(words)):
        return None
    inside = words[part.start : part.stop]
    confidence = fmean(word.confidence or 0.0 for word in inside if word.status == "aligned")
    return part if confidence >= DOUBTFUL and count_sure_phones(inside) >= CONVINCING_PHONES else None


def without_long_omissions(words: Sequence[Word]) -> list[Word]:
    """Return the words by which a reading of parts of a text is to be judged."""
    runs = [list(run) for _, run in groupby(words, lambda word: word.status == "aligned")]
    return [word for run in runs if run[0].status == "aligned" or len(run) < FEWEST_WORDS_OUTSIDE for word in run]


def describe_part(words: Sequence[Word], part: range) -> str:
    """Return the sentence that tells which of the words the audio holds."""
    spoken = [place for place, word in enumerate(words) if word.status != "note"]
    first, last = bisect_right(spoken, part.start), bisect_right(spoken, part.stop - 1)
    opening, closing = (
        " ".join(words[place].text[:40] for place in places)
        for places in (spoken[first - 1 : last][:QUOTED_WORDS], spoken[first - 1 : last][-QUOTED_WORDS:])
    )
    extent = f'words {first:,} to {last:,} of {len(spoken):,}, from "{opening}" to "{closing}"'
    return f"The audio is a part of the text: {extent}."


def _spell_each(tokens: Sequence[str], choices: WordChoices) -> tuple[dict[str, list[int]], dict[str, list[Span]]]:
    """Return each token's likeliest units; and the spans in those that are several words, as a Chinese clause is."""
    starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    spellings: dict[str, list[int]] = {}
    spans: dict[str, list[Span]] = {}
    for word in choices.of(Transcript("\n".join(tokens))):
        if word.is_speech:
            number = bisect_right(starts, word.span[0]) - 1
            spellings.setdefault(tokens[number], []).extend(word.choices[0].units)
            spans.setdefault(tokens[number], []).append((word.span[0] - starts[number], word.span[1] - starts[number]))
    return spellings, {token: own for token, own in spans.items() if len(own) > 1}


def _locate(heard: Indices, written: Indices) -> tuple[float, float]:
    """Return the positions in `written` between which all of `heard` should lie."""
    heard_runs, written_runs = number_runs(heard, written, SEED_UNITS)
    positions = np.argsort(written_runs, kind="stable")
    run_starts = offsets_of(np.bincount(written_runs, minlength=heard_runs.max() + 1))
    count = min(-(-len(heard_runs) // SAMPLE_UNITS), MOST_SAMPLES)
    places = []
    for start in np.linspace(0, max(len(heard_runs) - SAMPLE_UNITS, 0), count).astype(int).tolist():
        votes = _vote(heard_runs[start : start + SAMPLE_UNITS], positions, run_starts)
        best = int(votes.argmax())
        around = SAMPLE_UNITS // BAND_UNITS
        rival = max(votes[: max(best - around, 0)].max(initial=1.0), votes[best + around :].max(initial=1.0))
        places.append((votes[best] / rival, start, best * BAND_UNITS - SAMPLE_UNITS))
    trusted = [place for place in places if place[0] >= CLEAR_LEAD] or [max(places)]
    return (
        min(place - PACE_ALLOWANCE * start for _, start, place in trusted[:2]) - MARGIN_UNITS,
        max(place + PACE_ALLOWANCE * (len(heard) - start) for _, start, place in trusted[-2:]) + MARGIN_UNITS,
    )


def _vote(runs: Indices, positions: Indices, run_starts: Indices) -> np.ndarray:
    """Return for each band of the text the evidence that a sample starts there, or `SAMPLE_UNITS` before."""
    votes = np.zeros((len(positions) + SAMPLE_UNITS) // BAND_UNITS + 2)
    for offset, run in enumerate(runs.tolist()):
        if len(matches := positions[run_starts[run] : run_starts[run + 1]]):
            bands = (matches - offset + SAMPLE_UNITS) // BAND_UNITS
            # Each match votes for two bands, so that a place on their border loses nothing. A rare run counts more.
            votes[np.append(bands, bands + 1)] += np.log(len(positions) / len(matches))
    return votes


def _keep_only(transcript: Transcript, start: int, stop: int) -> Transcript:
    def inside(spans: Sequence[Span]) -> tuple[Span, ...]:
        return tuple(span for span in spans if start <= span[0] < stop)

    return replace(
        transcript,
        text=" " * start + transcript.text[start:stop],
        asides=inside(transcript.asides),
        optional=inside(transcript.optional),
        respellings=tuple(each for each in transcript.respellings if start <= each[0] < stop),
    )


def _unspoken_words(transcript: Transcript, tokens: Sequence[tuple[Span, bool]]) -> list[Word]:
    """Return a missing word or a note for each span. What is optional is a note."""
    text, surely_spoken, segments = transcript.text, transcript.surely_spoken, segments_of(transcript)
    starts, words = [segment.span[0] for segment in segments], []
    for span, is_note in tokens:
        written, speaker = text[span[0] : span[1]], segments[max(bisect_right(starts, span[0]) - 1, 0)].speaker
        if is_note or surely_spoken[span[0]] == " ":
            words.append(Word(written, span, "note", speaker=speaker))
        else:
            words.append(Word(written, span, "missing", None, None, 0.0, False, speaker))
    return words
