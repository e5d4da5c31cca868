import numpy as np
import pytest

from phonograph import Aligner
from phonograph.align.search.graph import Choice
from phonograph.dataio import load_audio, read_corpus
from phonograph.emissions import Topology

RATE = 16_000


@pytest.fixture(scope="session")
def aligner():
    return Aligner()


@pytest.fixture(scope="session")
def hello(examples):
    return load_audio(examples / "hello.flac", RATE), (examples / "hello.txt").read_text().strip()


@pytest.fixture(scope="session")
def sentences(shared):
    """The first two utterances of each chapter, by speakers that the model has not heard."""
    recordings = [each for each in read_corpus(shared / "data/librispeech/dev") if int(each.id[-4:]) < 2]
    return [(load_audio(each.audio, RATE), each.read_transcript().text) for each in recordings]


class Planter:
    """Makes up words, and scores in which a known path stands out from noise."""

    def __init__(self, topology):
        self.topology, self.rng = topology, np.random.default_rng(0)

    def words(self, count):
        """No unit repeats the one before it, within a word or across words."""
        words, last, choices = [], 0, np.arange(2, len(self.topology.units) + 1)
        for length in self.rng.integers(2, 7, count):
            units = [last := int(self.rng.choice(choices[choices != last])) for _ in range(length)]
            words.append((Choice(tuple(units)),))
        return words

    def speak(self, words, pause_share=0.1):
        """Return the scores, and the frame at which each word starts."""
        tokens, starts = [], []
        for (choice,) in words:
            if self.rng.random() < pause_share:
                tokens += [self.topology.units[0].tokens[0]] * self.rng.integers(10, 40)
            starts.append(len(tokens))
            for unit in choice.units:
                own = self.topology.units[unit - 1].tokens
                middle = own[1] if self.topology.blank is None else self.topology.blank
                tokens += [own[0], *[middle] * self.rng.integers(2, 9), own[-1] if len(own) > 1 else middle]
        scores = self.rng.normal(size=(len(tokens), self.topology.num_tokens)).astype(np.float32)
        scores[np.arange(len(tokens)), tokens] += 10
        return scores, np.array(starts)


def _names(count):
    return [f"p{number}" for number in range(count)]


TOPOLOGIES = {
    "hmm": Topology.hmm(_names(30), pause="p0"),
    "ctc": Topology.ctc(["-", *_names(30)], pause="p0"),
    "word pieces": Topology.ctc(["-", *_names(300)], pause="p0"),
}


@pytest.fixture(params=TOPOLOGIES)
def planter(request):
    return Planter(TOPOLOGIES[request.param])


@pytest.fixture
def hmm_planter():
    return Planter(TOPOLOGIES["hmm"])
