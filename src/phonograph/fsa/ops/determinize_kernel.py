"""The subset construction behind `determinize` and `share_prefixes`.

A state of the result is a list of members. Each is a state of the input, the score by which the way there trails the
best member's, and the arcs of that way that no arc of the result has yet accounted for. Members lie end to end in one
pool of integers; scores are in fixed point, so that equal subsets are equal bit for bit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.kernel_tools import NONE, Arcs, HashTable, bare_kernel, bucket, enter, inlined, sort_arcs, with_room
from phonograph.fsa.ragged import Ints, Offsets, Ragged

UNIT = 2.0**24
STATE, SCORE, COUNT, PENDING = range(4)  # The fields of a member.


class Input(NamedTuple):
    """A graph. Each label is doubled, and odd if its arc must merge with no other."""

    arcs: Arcs
    scores: NDArray[np.int64]
    tracked: NDArray[np.bool_]
    best_only: bool


class Subsets(NamedTuple):
    """The members of state `s` are `pool[starts[s]:starts[s + 1]]`."""

    starts: Offsets
    pool: NDArray[np.int64]


class Moves(NamedTuple):
    """The arcs that leave the members of one subset."""

    labels: NDArray[np.uint32]
    destinations: Ints
    arcs: Ints
    members: Offsets
    order: Ints


class Output(NamedTuple):
    """The arcs of the result: for each, an input arc with its label, and where its path starts in the arc map."""

    sources: Ints
    destinations: Ints
    examples: Ints
    scores: NDArray[np.float32]
    path_starts: Offsets


def build_subsets(graph: Input, max_bytes: int) -> tuple[int, Output, Ragged]:
    """Return the count of the result's states, its arcs, and its arc map."""
    table, paths = HashTable.of(np.zeros(1, np.int64)), np.zeros(0, np.int32)
    subsets = Subsets(np.array([0, PENDING]), np.zeros(PENDING, np.int64))
    moves = Moves._make(np.zeros(0, dtype) for dtype in (np.uint32, np.int32, np.int32, np.int64, np.int32))
    output = Output._make(np.zeros(1, dtype) for dtype in (np.int32, np.int32, np.int32, np.float32, np.int64))
    done, num_states, num_arcs = 0, 1, 0
    while done < num_states:
        done, num_states, num_arcs, more, words = _expand(
            graph, table, subsets, moves, output, paths, done, num_states, num_arcs
        )
        pool_size = subsets.starts[num_states] + words
        if 8 * pool_size + 24 * num_arcs > max_bytes:
            raise InputError(
                f"Determinizing this graph takes over {max_bytes / 2**20:,.0f} MB, and may never end. If it has cycles "
                "that read the same labels, tell them apart with disambiguation symbols; else raise max_bytes."
            )
        table = table.with_room(num_states, num_states + more)
        subsets = Subsets(with_room(subsets.starts, num_states + more + 1), with_room(subsets.pool, pool_size))
        moves = Moves._make(with_room(column, more) for column in moves)
        output = Output._make(with_room(column, num_arcs + more + 1) for column in output)
        paths = with_room(paths, output.path_starts[num_arcs] + words)
    arc_map = Ragged(output.path_starts[: num_arcs + 1], paths[: output.path_starts[num_arcs]])
    output = Output._make(column[:num_arcs] for column in output)
    output.destinations[output.destinations == NONE] = num_states
    return num_states + 1, output, arc_map


@inlined
def _after(pool: NDArray[np.int64], member: int) -> int:
    return member + PENDING + pool[member + COUNT]


@inlined
def _list_moves(arcs: Arcs, subsets: Subsets, state: int, moves: Moves) -> tuple[int, int]:
    """List the moves as far as there is room; return their count, and the most that they could add to the pool."""
    pool, member, count, words = subsets.pool, subsets.starts[state], 0, 0
    while member < subsets.starts[state + 1]:
        for arc in range(arcs.offsets[pool[member + STATE]], arcs.offsets[pool[member + STATE] + 1]):
            if count < len(moves.arcs):
                moves.labels[count], moves.destinations[count] = arcs.labels[arc], arcs.destinations[arc]
                moves.arcs[count], moves.members[count] = arc, member
            count, words = count + 1, words + PENDING + pool[member + COUNT] + 1
        member = _after(pool, member)
    return count, words


@inlined
def _take_moves(graph: Input, pool: NDArray[np.int64], start: int, moves: Moves, first: int, last: int) -> int:
    """Write the members that some sorted moves lead to, from `start` on, and return where they end."""
    latest = end = start
    for position in range(first, last):
        move = moves.order[position]
        member, arc = moves.members[move], moves.arcs[move]
        score = pool[member + SCORE] + graph.scores[arc]
        if graph.best_only and end > start and pool[latest + STATE] == moves.destinations[move]:
            if score <= pool[latest + SCORE]:
                continue
            end = latest
        latest, count = end, pool[member + COUNT]
        for step in range(count):
            pool[latest + PENDING + step] = pool[member + PENDING + step]
        pool[latest + PENDING + count] = arc
        pool[latest + STATE], pool[latest + SCORE] = moves.destinations[move], score
        pool[latest + COUNT] = count + graph.tracked[arc]
        end = _after(pool, latest)
    return end


@inlined
def _find_common(pool: NDArray[np.int64], start: int, end: int) -> tuple[int, int]:
    """Return the members' best score, and how many pending arcs they all begin with."""
    best, common, member = pool[start + SCORE], pool[start + COUNT], _after(pool, start)
    while member < end:
        agreed, most = 0, min(common, pool[member + COUNT])
        while agreed < most and pool[member + PENDING + agreed] == pool[start + PENDING + agreed]:
            agreed += 1
        best, common, member = max(best, pool[member + SCORE]), agreed, _after(pool, member)
    return best, common


@inlined
def _remove_common(pool: NDArray[np.int64], start: int, end: int, best: int, common: int) -> int:
    member = kept = start
    while member < end:
        state, score, count = pool[member + STATE], pool[member + SCORE], pool[member + COUNT]
        pool[kept + STATE], pool[kept + SCORE], pool[kept + COUNT] = state, score - best, count - common
        for step in range(count - common):
            pool[kept + PENDING + step] = pool[member + PENDING + common + step]
        member, kept = member + PENDING + count, _after(pool, kept)
    return kept


@inlined
def _equals(subsets: Subsets, state: int, start: int, end: int) -> bool:
    shift = subsets.starts[state] - start
    same = subsets.starts[state + 1] - shift == end
    while same and start < end:
        same, start = subsets.pool[start] == subsets.pool[start + shift], start + 1
    return same


@inlined
def _intern(table: HashTable, subsets: Subsets, num_states: int, end: int) -> int:
    """Return the state whose members have just been written after all the others; if it is new, enter it."""
    start, key = subsets.starts[num_states], 0
    for position in range(end - 1, start - 1, -1):
        key = key * 1_000_003 + subsets.pool[position]
    state = table.heads[bucket(table, key)]
    while state != NONE:
        if table.keys[state] == key and _equals(subsets, state, start, end):
            return state
        state = table.links[state]
    enter(table, num_states, key)
    subsets.starts[num_states + 1] = end
    return num_states


@bare_kernel
def _expand(
    graph: Input,
    table: HashTable,
    subsets: Subsets,
    moves: Moves,
    output: Output,
    paths: Ints,
    done: int,
    num_states: int,
    num_arcs: int,
) -> tuple[int, int, int, int, int]:
    """Give states their arcs; return the three counts, and the needs of the state that did not fit, if one did not."""
    pool, final = subsets.pool, len(graph.arcs.offsets) - 2
    while done < num_states:
        count, words = _list_moves(graph.arcs, subsets, done, moves)
        arc_room = min(len(moves.arcs), len(output.sources) - num_arcs - 1)
        state_room = min(len(table.keys), len(subsets.starts) - 1) - num_states
        word_room = min(len(pool) - subsets.starts[num_states], len(paths) - output.path_starts[num_arcs])
        if count > min(arc_room, state_room) or words > word_room:
            return done, num_states, num_arcs, count, words
        sort_arcs(moves.labels, moves.destinations, moves.order, 0, count)
        first = 0
        while first < count:
            label, last = moves.labels[moves.order[first]], first + 1
            while last < count and not label & 1 and moves.labels[moves.order[last]] == label:
                last += 1
            start = subsets.starts[num_states]
            end = _take_moves(graph, pool, start, moves, first, last)
            best, common = _find_common(pool, start, end)
            for step in range(common):
                paths[output.path_starts[num_arcs] + step] = pool[start + PENDING + step]
            output.path_starts[num_arcs + 1] = output.path_starts[num_arcs] + common
            end = _remove_common(pool, start, end, best, common)
            destination = NONE if pool[start + STATE] == final else _intern(table, subsets, num_states, end)
            output.sources[num_arcs], output.destinations[num_arcs] = done, destination
            output.examples[num_arcs], output.scores[num_arcs] = moves.arcs[moves.order[first]], best / UNIT
            first, num_states, num_arcs = last, num_states + (destination == num_states), num_arcs + 1
        done += 1
    return done, num_states, num_arcs, 0, 0
