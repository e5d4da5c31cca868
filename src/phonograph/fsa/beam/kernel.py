"""Token passing. A token is a path so far; those of a frame lie side by side, after their parents, in one pool."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.beam.backoff import BackoffAutomaton, follow
from phonograph.fsa.beam.network import NONE, Network
from phonograph.fsa.kernel_tools import bare_kernel, inlined, kernel

TOKEN = np.dtype(
    [
        ("score", np.float64),
        ("state", np.int32),  # in the network
        ("context", np.int32),  # the state in the back-off automaton
        ("history", np.int32),  # a hash of the marks so far
        ("arc", np.int32),
        ("parent", np.int32),
        ("link", np.int32),  # the next token of the same bucket
    ],
    align=True,
)
BINS = 64


class Pool(NamedTuple):
    """The search's memory.

    Attributes:
        buckets: A hash table of the frame being made. An entry that points before that frame is empty, so the table
            is never cleared between frames. Its size is a power of two.
        bins: Room for a histogram of `BINS` scores.
    """

    tokens: NDArray[Any]
    buckets: NDArray[np.int32]
    bins: NDArray[np.int32]


class Settings(NamedTuple):
    """How much to keep, and the `weight` of the automaton's scores. Each state keeps `nbest` distinct histories."""

    beam: float
    max_active: int
    nbest: int
    weight: float


@bare_kernel
def advance(
    network: Network,
    automaton: BackoffAutomaton | None,
    scores: NDArray[np.float32],
    final: bool,
    settings: Settings,
    pool: Pool,
    begin: int,
    end: int,
) -> tuple[int, int, int, bool]:
    """Pass the live tokens, `begin` to `end` with the best first, through the frames of `scores`.

    Args:
        final: Take the final arcs, and those alone; `scores` then has one row, which is not read.

    Returns:
        The number of frames done, the live range after them, and whether a full pool is why they are not all.
    """
    tokens = pool.tokens
    for frame in range(len(scores)):
        floor = tokens[begin].score - settings.beam
        top, best, peak, cutoff = end, end, -np.inf, -np.inf
        for parent in range(begin, end):
            token = tokens[parent]
            state = token.state if token.score >= floor else NONE
            barred = NONE - 1  # no label
            while state != NONE:
                for arc in range(np.uint64(network.offsets[state]), np.uint64(network.offsets[state + 1])):
                    label = network.labels[arc]
                    if (label < 0) != final:
                        continue
                    score = token.score + network.scores[arc] + (0.0 if final else scores[frame, np.uint32(label)])
                    if not score > cutoff or label == barred:
                        continue
                    context = token.context
                    if automaton is not None and network.words[arc] != NONE:
                        context, word_score = follow(automaton, context, network.words[arc])
                        score += settings.weight * word_score
                        if not score > cutoff:
                            continue
                    if top == len(tokens):
                        return frame, begin, end, True
                    history = token.history
                    if settings.nbest > 1 and network.marks[arc] != 0:
                        history = np.int32(history * 1_000_003 + network.marks[arc])
                    place = _place(pool, end, top, network.destinations[arc], context, history, settings.nbest)
                    child = tokens[place]
                    if place == top or score > child.score:
                        child.score, child.history, child.arc, child.parent = score, history, arc, parent
                        top += place == top
                        if score > peak:
                            best, peak, cutoff = place, score, score - settings.beam
                state = network.shares[state] if len(network.shares) else NONE
                if state != NONE and token.arc != NONE:
                    barred = network.labels[token.arc]
        if top == end:
            return frame, begin, end, False
        _swap(tokens[end], tokens[best])  # The best goes first, to set a tight cutoff for the rest.
        if top - end > settings.max_active:
            top = _cap(pool, end, top, settings)
        begin, end = end, top
    return len(scores), begin, end, False


@inlined
def _bucket(pool: Pool, state: int, context: int) -> int:
    return (state + context * 40_503) & (len(pool.buckets) - 1)


@inlined
def _place(pool: Pool, first: int, top: int, state: int, context: int, history: int, nbest: int) -> int:
    """Return the token of this frame that a new path must beat, or `top` after making room for it there."""
    tokens, bucket = pool.tokens, _bucket(pool, state, context)
    index, place, rivals = pool.buckets[bucket], top, 0
    while index >= first and rivals < nbest:
        rival = tokens[index]
        if rival.state == state and rival.context == context:
            same = rival.history == history
            if same or rivals == 0 or rival.score < tokens[place].score:
                place = index
            rivals = nbest if same else rivals + 1
        index = rival.link
    if rivals < nbest:
        place, token = top, tokens[top]
        token.state, token.context, token.link = state, context, pool.buckets[bucket]
        pool.buckets[bucket] = top
    return place


@inlined
def _swap(one: Any, other: Any) -> None:
    one.score, other.score = other.score, one.score
    one.state, other.state = other.state, one.state
    one.context, other.context = other.context, one.context
    one.history, other.history = other.history, one.history
    one.arc, other.arc = other.arc, one.arc
    one.parent, other.parent = other.parent, one.parent


@bare_kernel
def _cap(pool: Pool, begin: int, end: int, settings: Settings) -> int:
    """Keep at most `max_active` of a frame's tokens, chosen by a histogram of their scores; return the new end."""
    tokens, bins, best = pool.tokens, pool.bins, pool.tokens[begin].score
    spread = 1e-9
    for index in range(begin, end):
        if spread < best - tokens[index].score <= settings.beam:
            spread = best - tokens[index].score
        pool.buckets[_bucket(pool, tokens[index].state, tokens[index].context)] = NONE  # The next frame reuses these.
    scale = (BINS - 1) / spread
    for rank in range(BINS):
        bins[rank] = 0
    for index in range(begin, end):
        if best - tokens[index].score <= spread:
            bins[int((best - tokens[index].score) * scale)] += 1
    room = settings.max_active
    for rank in range(BINS):
        if bins[rank] > room:
            bins[rank] = room
        room -= bins[rank]
    kept = begin
    for index in range(begin, end):
        gap = best - tokens[index].score
        if gap <= spread and bins[int(gap * scale)] > 0:
            bins[int(gap * scale)] -= 1
            tokens[kept] = tokens[index]
            kept += 1
    return kept


@kernel
def collect(tokens: NDArray[Any], begin: int, end: int) -> tuple[int, int]:
    """Move the live tokens and their ancestors to the front of the pool, in order.

    Returns:
        How many were kept, and the place of the last one that all live paths run through.
    """
    for index in range(end):
        tokens[index].link = index >= begin
    for index in range(end - 1, 0, -1):
        if tokens[index].link:
            tokens[tokens[index].parent].link = 1
    kept = 0
    for index in range(end):  # A token's link becomes its new place, which its children then read.
        token = tokens[index]
        if token.link:
            token.link = kept
            if token.parent != NONE:
                token.parent = tokens[token.parent].link
            kept += 1
    for index in range(1, end):
        place = tokens[index].link
        if place:
            tokens[place] = tokens[index]
    trunk = 0
    while trunk + 2 < kept and tokens[trunk + 2].parent == trunk + 1:
        trunk += 1
    return kept, trunk


@kernel
def trace(tokens: NDArray[Any], index: int, arcs: NDArray[np.int32]) -> None:
    """Fill `arcs` with the last arcs of the path that ends in a token."""
    for frame in range(len(arcs) - 1, -1, -1):
        arcs[frame] = tokens[index].arc
        index = tokens[index].parent
