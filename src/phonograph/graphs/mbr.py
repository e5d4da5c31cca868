"""The graphs of MMI with minimum Bayes risk: those of LF-MMI, and a decoding graph to compare with."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from phonograph.emissions import Topology
from phonograph.fsa import Fsa, FsaVec, SymbolTable, arc_sort
from phonograph.graphs.denominator import Denominator
from phonograph.graphs.disambiguation import find_first_disambig_symbol
from phonograph.graphs.hlg import compile_HLG
from phonograph.graphs.mmi import TrainingGraphCompiler
from phonograph.graphs.numerator import Text


class MmiMbrTrainingGraphCompiler(TrainingGraphCompiler):
    """Builds the graphs of `MBRLoss` from transcripts and the current bigram.

    The decoding graph is built here, from these arguments alone; nothing is cached or written.

    Args:
        L_inv: Words in, phones out.
        L_disambig: Phones and disambiguation symbols in, words out.
        G: The language model over words, usually a unigram.

    The other arguments are those of `MmiTrainingGraphCompiler`.
    """

    def __init__(
        self,
        L_inv: Fsa,
        L_disambig: Fsa,
        G: Fsa,
        phones: SymbolTable,
        words: SymbolTable,
        device: Any = "cpu",
        oov: str | None = "<UNK>",
        *,
        topology: Topology | None = None,
    ) -> None:
        super().__init__(L_inv, phones, words, device, oov, topology)
        marks = find_first_disambig_symbol(phones), find_first_disambig_symbol(words)
        self.decoding_graph = compile_HLG(L_disambig.detach(), G.detach(), self.ctc_topo, *marks)
        self._structure: Denominator | None = None

    @cached_property
    def L(self) -> Fsa:
        """Phones in, words out, arc-sorted."""
        return arc_sort(self.L_inv.invert())

    @cached_property
    def ctc_topo_inv(self) -> Fsa:
        """Phones in, the tokens of frames out, arc-sorted."""
        return arc_sort(self.ctc_topo.invert())

    def compile(self, texts: Iterable[Text], P: Fsa) -> tuple[FsaVec, FsaVec, Fsa]:
        """Return the numerator graphs, the denominator once for each of them, and the decoding graph.

        The numerators have `phones`, as the decoding graph has, and pass their gradient to `P`. The denominator is
        detached from it, as in snowfall's recipe, so a learnable P must be kept normalised: `set_scores_stochastic_`.
        """
        if self._structure is None or not self._structure.fits(P):
            self._structure = Denominator(self.ctc_topo, P, self.phones)
        denominator = self._structure.with_scores(P.scores)
        numerators = self._structure.restrict(denominator, self._speller.spell(texts), inner_labels="phones")
        return numerators, FsaVec([denominator.detach()] * len(numerators)), self.decoding_graph
