"""From a path, one arc per frame, to words with their times and confidences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.annotation import Word
from phonograph.decode.graph.expand import SearchGraph
from phonograph.fsa.beam import NONE
from phonograph.fsa.kernel_tools import kernel


@dataclass(frozen=True)
class Hypothesis:
    """What was heard.

    Attributes:
        words: With times in seconds, confidences from 0 to 1, and spans in `text`.
        score: The path's log score: the model's, the weighted language model's, and the bonuses.
    """

    text: str
    words: tuple[Word, ...]
    score: float


class Path(NamedTuple):
    """For each frame, its arc, and by how much the arc's token beats the best of the others."""

    arcs: NDArray[np.int32]
    margins: NDArray[np.float32]


@dataclass(frozen=True)
class PathReader:
    """Reads the words of paths through one graph.

    Attributes:
        quiet: For each token, whether it is a blank or a pause.
        spell_out: Gives the text of units that are in no list; None if those write nothing.
        space: What stands between words.
        peaky: Whether the model puts each token's evidence in one frame, as CTC does.
    """

    graph: SearchGraph
    quiet: NDArray[np.bool_]
    step: float
    spell_out: Callable[[Sequence[int]], str] | None
    space: str
    peaky: bool

    def rate(self, arcs: NDArray[np.int32], scores: NDArray[np.float32]) -> Path:
        """Pair `arcs` with their margins in the first rows of `scores`."""
        margins = np.empty(len(arcs), np.float32)
        _margins(arcs, self.graph.network.labels, scores, margins)
        return Path(arcs, margins)

    def extend(self, before: Hypothesis, path: Path, first_frame: int, score: float) -> Hypothesis:
        """Return `before`, followed by the words of a path that starts at `first_frame`."""
        texts = [before.text] if before.text else []
        words = self._words(path, first_frame, len(before.text) + len(self.space) * len(texts))
        return Hypothesis(self.space.join(texts + [word.text for word in words]), before.words + tuple(words), score)

    def _words(self, path: Path, first_frame: int, position: int) -> list[Word]:
        """Return the words of a path, with spans from the character `position` on."""
        graph, words = self.graph, []
        rows, doubts, margins = _find_words(path, graph.network.labels, graph.starts, graph.entries, self.quiet)
        times = ((first_frame + rows[:, 1:3]) * self.step).round(4).tolist()
        # Logistic fits to which words are right in LibriSpeech's dev-clean: for wav2vec2, and for the built-in model.
        odds_against = 1.4 * doubts**0.75 if self.peaky else np.exp(np.minimum(-5.3 * margins - 0.8, 50))
        confidences = (1 / (1 + odds_against)).tolist()
        for (first, _, last, entry), (start, end), confidence in zip(rows.tolist(), times, confidences, strict=True):
            text = graph.texts[entry] if entry != NONE else self._spelled(path.arcs[first:last])
            if text and start < end:
                words.append(Word(text, (position, position + len(text)), "aligned", start, end, confidence))
                position += len(text) + len(self.space)
        return words

    def _spelled(self, arcs: NDArray[np.int32]) -> str:
        return self.spell_out(np.abs(self.graph.network.marks[arcs]).tolist()) if self.spell_out else ""


@kernel
def _margins(
    arcs: NDArray[np.int32],
    labels: NDArray[np.int32],
    scores: NDArray[np.float32],
    margins: NDArray[np.float32],
) -> None:
    for frame in range(len(arcs)):
        label, rival = labels[arcs[frame]], np.float32(-np.inf)
        for token in range(scores.shape[1]):
            if token != label and scores[frame, token] > rival:
                rival = scores[frame, token]
        margins[frame] = scores[frame, label] - rival


@kernel
def _find_words(
    path: Path,
    labels: NDArray[np.int32],
    starts: NDArray[np.bool_],
    entries: NDArray[np.int32],
    quiet: NDArray[np.bool_],
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Return each word's first frame, the range of its sounding frames and its entry; its doubt; its mean margin.

    The doubt is the sum over the word's tokens of minus the log of their chance against their strongest rival. Each is
    judged at its best frame, since its other frames only show when it starts and ends.
    """
    arcs, count = path.arcs, 0
    for arc in arcs:
        count += starts[arc]
    rows, doubts, margins = np.empty((count, 4), np.int64), np.zeros(count), np.zeros(count)
    word, peak = -1, -np.inf
    for frame, arc in enumerate(arcs):
        if starts[arc]:
            word += 1
            rows[word, 0], rows[word, 1], rows[word, 2], rows[word, 3] = frame, frame, frame, NONE
        if word >= 0 and entries[arc] != NONE:
            rows[word, 3] = entries[arc]
        if word < 0 or quiet[labels[arc]]:
            continue
        if rows[word, 1] == rows[word, 2]:
            rows[word, 1] = frame
        rows[word, 2], peak = frame + 1, max(peak, path.margins[frame])
        margins[word] += (min(path.margins[frame], 50.0) - margins[word]) / (frame + 1 - rows[word, 1])
        if frame + 1 == len(arcs) or labels[arcs[frame + 1]] != labels[arc]:
            doubts[word] += max(-peak, 0) + math.log1p(math.exp(-abs(peak)))
            peak = -np.inf
    return rows, doubts, margins
