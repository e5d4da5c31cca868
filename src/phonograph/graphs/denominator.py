"""A topology composed with a bigram. Its arcs are built once; its scores follow the bigram's by indexing."""

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import Fsa, FsaVec, Ragged, SymbolTable, arc_sort, compose, connect
from phonograph.fsa.arc_values import ArcValues, add, follow
from phonograph.fsa.joined import Joined
from phonograph.fsa.ops.epsilons import remove_epsilon_forward
from phonograph.fsa.ops.product import Operand, compose_all
from phonograph.graphs.disambiguation import get_disambig_symbols, get_phone_symbols


class Denominator:
    def __init__(self, topo: Fsa, P: Fsa, phones: SymbolTable) -> None:
        self._arcs = _arcs(P)
        bigram = Fsa(P.num_states, P.sources, P.destinations, _phone_labels(P, phones))
        self._backoff_map = None
        if not bigram.labels.all():
            # On the network's side every arc takes a frame, and backing off must take none.
            bigram, self._backoff_map = remove_epsilon_forward(bigram)
        graph = arc_sort(connect(compose(topo, bigram.replace(place=np.arange(1, bigram.num_arcs + 1)))))
        if not graph.num_arcs:
            raise InputError("P accepts no sequence of phones.")
        self._bigram_map = graph.attributes.pop("place") - 1
        self._graph, self._indexed = graph, Operand.on_outputs(graph)

    def fits(self, P: Fsa) -> bool:
        """Tell whether `P` has the arcs of the bigram that this was built from."""
        return np.array_equal(_arcs(P), self._arcs)

    def with_scores(self, scores: ArcValues) -> Fsa:
        """Return the graph for these scores of the bigram's arcs."""
        if self._backoff_map is not None:
            scores = follow(scores, self._backoff_map)
        return self._graph.replace(scores=add(self._graph.scores, follow(scores, self._bigram_map)))

    def restrict(self, graph: Fsa, spellings: Joined, inner_labels: str | None = None) -> FsaVec:
        """Return the numerators: for each spelling, the paths of `graph`, which `with_scores` gave, that say it."""
        indexed = self._indexed._replace(graphs=self._indexed.graphs.replace(scores=graph.scores))
        numerators = compose_all(indexed, Operand.on_inputs(spellings), inner_labels, sort=True)[0]
        words = numerators.columns["aux_labels"]
        words = words if isinstance(words, Ragged) else Ragged.of_nonzero(words)
        return FsaVec.from_joined(numerators.replace(aux_labels=words))


def _arcs(P: Fsa) -> np.ndarray:
    return np.stack([P.sources, P.destinations, P.labels])


def _phone_labels(P: Fsa, phones: SymbolTable) -> np.ndarray:
    labels = np.where(np.isin(P.labels, get_disambig_symbols(phones)), 0, P.labels)
    if (foreign := ~np.isin(labels, [-1, 0, *get_phone_symbols(phones)])).any():
        raise InputError(f"P has the label {labels[foreign][0]}, which is not one of the lexicon's phones.")
    return labels
