"""Pruned search: token passing over a static graph, times an optional back-off automaton."""

from phonograph.fsa.beam.backoff import BackoffAutomaton
from phonograph.fsa.beam.network import NONE, Network
from phonograph.fsa.beam.search import BeamPath, BeamSearch, beam_path

__all__ = ["NONE", "BackoffAutomaton", "BeamPath", "BeamSearch", "Network", "beam_path"]
