"""How much memory a denominator will take, known before the first step."""

import math
from typing import NamedTuple

import torch

from phonograph.fsa import Fsa
from phonograph.fsa.search.cpu.dispatch import TABLE_BYTES
from phonograph.fsa.search.cpu.simd import WIDTH
from phonograph.fsa.search.trellis import Layout


class Footprint(NamedTuple):
    """A denominator's size, and the bytes that the loss needs beside the network, for float32 scores."""

    states: int
    arcs: int
    segments: int
    frames: int
    bytes: int

    def __str__(self) -> str:
        return (
            f"The denominator has {self.states:,} states and {self.arcs:,} arcs, and is held once for the whole batch. "
            f"{self.segments} segments of {self.frames:,} frames need about {math.ceil(self.bytes / 1e6):,} MB."
        )


def estimate_footprint(graph: Fsa, layout: Layout, segments: int, frames: int, device: torch.device) -> Footprint:
    """Add up the laid-out graph, the table of the forward pass, and a gradient each for numerator and denominator."""
    nodes, arcs, tokens = len(layout.trellis.tokens), len(layout.origins), layout.num_tokens
    gradients = 2 * 4 * segments * frames * tokens
    if device.type == "cuda":
        search = 36 * arcs + 16 * segments * frames * nodes
    else:
        row = 8 * WIDTH * (nodes + nodes // 2 + tokens)  # At most every two nodes have a hub.
        table = min(row * frames, max(TABLE_BYTES, 2 * row * math.isqrt(frames)))
        search = 80 * arcs + min(torch.get_num_threads(), math.ceil(segments / WIDTH)) * table
    return Footprint(graph.num_states, graph.num_arcs, segments, frames, gradients + search)
