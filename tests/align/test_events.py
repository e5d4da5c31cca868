"""Hesitations and other sounds between words, and what the evidence on a word's times responds to."""

import numpy as np
import pytest

from phonograph import Aligner
from phonograph.align import Settings
from phonograph.align.results.confidence import rate_words
from phonograph.align.results.words import Clock, find_untranscribed
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import Choice
from phonograph.emissions import EVENT_UNITS, Topology

RATE = 16_000
PHONES = ["<sil>", "AA", "S", "T", "IY", "AH", "M"]


def say(topology, names):
    """Return scores in which each unit stands out for twelve frames."""
    units = [topology.units[topology.ids[name] - 1].tokens for name in names]
    tokens = [token for own in units for token in (own[0], *[own[1]] * 10, own[-1])]
    scores = np.full((len(tokens), topology.num_tokens), -8, np.float32)
    scores[np.arange(len(tokens)), tokens] = 0
    return scores


def align(topology, heard):
    search = ChunkSearch(topology, 0.01, Settings())
    words = [[Choice(tuple(topology.ids[name] for name in word))] for word in (["S", "AA"], ["T", "IY"])]
    return search, search.align(words, say(topology, heard))


@pytest.mark.parametrize(
    ("events", "sound", "kind"),
    [
        ((), ["AH"], "hesitation"),
        ((), ["AH", "M"], "hesitation"),
        (EVENT_UNITS.values(), ["<hesitation>", "M"], "hesitation"),
        *((EVENT_UNITS.values(), [name], kind) for kind, name in EVENT_UNITS.items()),
    ],
)
def test_a_sound_between_words_is_listed_with_its_kind(events, sound, kind):
    search, steps = align(Topology.hmm([*PHONES, *events], pause="<sil>"), ["S", "AA", *sound, "T", "IY"])
    (found,) = find_untranscribed(steps, search, [], Clock(0.01, 0, 9), None)
    assert found.kind == kind
    assert (found.start, found.end) == pytest.approx((0.24, 0.24 + 0.12 * len(sound)), abs=0.01)


def test_a_boundary_that_could_lie_elsewhere_spreads_and_lowers_confidence():
    topology = Topology.hmm(PHONES, pause="<sil>")
    search, clear = align(topology, ["S", "AA", "T", "IY"])
    scores = say(topology, ["S", "AA", "T", "IY"])
    both = [token for name in ("AA", "T") for token in topology.units[topology.ids[name] - 1].tokens]
    scores[14:34, both] = 0
    vague = search.align([[Choice((3, 2))], [Choice((4, 5))]], scores)
    assert vague["spread"][2] > 0.03 > 0.003 > clear["spread"][2]
    assert (rate_words(vague, 2, search.filler, Settings()) < rate_words(clear, 2, search.filler, Settings())).all()


def test_a_weak_form_is_offered_unless_a_lexicon_has_the_word(aligner, hello):
    def phones(aligner):
        word = aligner.align(hello[0], hello[1].replace(" of ", " have "), sample_rate=RATE).words[7]
        return [phone.text for phone in word.phones]

    assert phones(aligner) == ["AH0", "V"]
    assert phones(Aligner(aligner.model, lexicon={"have": "HH AH1 V"})) == ["HH", "AH1", "V"]
