"""The numerator and denominator graphs of LF-MMI."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from phonograph.emissions import Topology
from phonograph.fsa import Fsa, FsaVec, SymbolTable, arc_sort
from phonograph.graphs.denominator import Denominator
from phonograph.graphs.disambiguation import get_phone_symbols
from phonograph.graphs.lexicon import Lexicon
from phonograph.graphs.numerator import Text, TranscriptSpeller
from phonograph.graphs.topologies import build_ctc_topo, build_topo


class TrainingGraphCompiler:
    """What the MMI and MBR compilers share: a topology, a lexicon, and how a bigram and transcripts join them."""

    def __init__(
        self,
        L_inv: Fsa,
        phones: SymbolTable,
        words: SymbolTable,
        device: Any,
        oov: str | None,
        topology: Topology | None,
    ) -> None:
        self.L_inv = arc_sort(L_inv)
        self.phones, self.words, self.device, self.topology = phones, words, device, topology
        self._speller = TranscriptSpeller(self.L_inv, words, oov)
        self.oov, self.oov_id = oov, None if oov is None else words[oov]
        self.ctc_topo = build_topo(topology, phones) if topology else build_ctc_topo(get_phone_symbols(phones))

    @property
    def unknown_words(self) -> Counter[str]:
        """How often each word without a pronunciation has been replaced by the `oov` word."""
        return self._speller.unknown_words

    def build_num_graphs(self, texts: Iterable[Text]) -> FsaVec:
        """Return for each text the arc-sorted transducer of all the ways to say it: phones in, words out."""
        return arc_sort(FsaVec(self._speller.spell(texts).split()))


class MmiTrainingGraphCompiler(TrainingGraphCompiler):
    """Builds the graphs of LF-MMI from transcripts.

    Args:
        P: The bigram over the lexicon's phones or word pieces. It may have back-off arcs, labelled 0 or `#0`. Once it
            requires a gradient, now or later, it is learnable: every `compile` reads its current scores, and both
            graphs pass their gradients to it. Until then the scores that it has now are used.
        device: Kept for the caller. Graphs are built on the CPU, and a loss moves them to where its input is.
        oov: The word that stands for those without a pronunciation. With None they are an error.
        topology: The model's, whose units are matched to the phones by name. By default CTC, where a phone's id is
            its column and 0 is the blank.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        P: Fsa,
        device: Any = "cpu",
        oov: str | None = "<UNK>",
        *,
        topology: Topology | None = None,
    ) -> None:
        super().__init__(lexicon.L_inv, lexicon.phones, lexicon.words, device, oov, topology)
        self.lexicon, self.P = lexicon, P
        self._structure = Denominator(self.ctc_topo, P, self.phones)
        self._fixed = None if P.requires_grad else self._structure.with_scores(P.scores)

    @property
    def ctc_topo_P(self) -> Fsa:
        """The denominator graph: the tokens of frames in, phones out."""
        if self.P.requires_grad:
            self._fixed = None  # For good, so that a learnt P that is frozen again keeps what it has learnt.
        return self._fixed or self._structure.with_scores(self.P.scores)

    def compile(self, texts: Iterable[Text], replicate_den: bool = True) -> tuple[FsaVec, FsaVec]:
        """Return the numerator graphs, with tokens in and words out, and the denominator.

        Args:
            texts: Each a string, split at white space, or a list of words.
            replicate_den: Give the denominator once for each text, at no cost in memory, rather than just once.
        """
        denominator = self.ctc_topo_P
        numerators = self._structure.restrict(denominator, self._speller.spell(texts))
        return numerators, FsaVec([denominator] * (len(numerators) if replicate_den else 1))
