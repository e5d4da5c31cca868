"""Giving a trained model other units, so that adapting it can teach them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import torch

from phonograph.audio import load_audio
from phonograph.corpus import Recording, read_corpus
from phonograph.emissions import EVENT_UNITS, Topology
from phonograph.models.native.features import Filterbank, Floats, network_input
from phonograph.models.native.folder import STRIDE, Description
from phonograph.train.export import build_network, export_network

SAMPLED_UTTERANCES = 32
EVENT_HANDICAP = 4.0  # The unit of a sound starts so far below the one that it copies, which it must not displace yet.


def sample_speech(corpus: Path, filterbank: Filterbank) -> list[Floats]:
    """Return the band powers of a few utterances from all over a corpus."""
    recordings = [each for each in read_corpus(corpus) if isinstance(each, Recording)]
    chosen = recordings[:: len(recordings) // SAMPLED_UTTERANCES + 1]
    return [filterbank(load_audio(each.audio, filterbank.sample_rate)) for each in chosen]


def copy_with_units(
    base: Path, description: Description, origins: Mapping[str, str], speech: Iterable[Floats], folder: Path
) -> None:
    """Write a model whose every unit starts as a copy of one of another model's.

    Args:
        base: The folder of a model with HMM states.
        description: Of the new model, whose topology is replaced.
        origins: For each unit of the new model, the pause first, the unit of the base that it copies.
        speech: The band powers of a few utterances, from which the ranges of the 8-bit numbers are set.
    """
    old = Description.load(base)
    description = replace(description, topology=Topology.hmm(list(origins), pause=next(iter(origins))))
    tokens = torch.zeros(description.topology.num_tokens, dtype=torch.long)
    handicaps = torch.zeros(len(tokens))
    for unit in description.topology.units:
        own, copied = sorted(set(unit.tokens)), old.topology.units[old.topology.ids[origins[unit.name]] - 1].tokens
        tokens[own] = torch.tensor([copied[0], copied[1], copied[-1]] if len(own) > 1 else [copied[1]])
        handicaps[own] = EVENT_HANDICAP * (unit.name in EVENT_UNITS.values() and unit.name not in old.topology.ids)
    network = build_network(old, base)
    network.select_tokens(tokens, handicaps)
    folder.mkdir(parents=True, exist_ok=True)
    export_network(network, description, (network_input(each, old.shape.context, STRIDE) for each in speech), folder)
