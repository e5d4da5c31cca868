"""HLG, the decoding graph, and the lang folder that holds it with its parts for OpenFst, k2 and kaldi-decoder."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_folder
from phonograph.fsa import Fsa, compose, connect, expand_outputs, remove_epsilon
from phonograph.fsa.arc_values import follow
from phonograph.fsa.ops.arrange import arc_sort_, coaccessible
from phonograph.fsa.ops.determinize import share_prefixes
from phonograph.fsa.ops.transducers import flat_outputs
from phonograph.graphs.build_g import build_G
from phonograph.graphs.disambiguation import find_first_disambig_symbol
from phonograph.graphs.lexicon import Lexicon
from phonograph.graphs.topologies import build_ctc_topo

if TYPE_CHECKING:
    from phonograph.lm import NgramModel

LANG_FILES = ("phones.txt", "words.txt", "L.fst.txt", "L_disambig.fst.txt", "G.fst", "HLG.pt", "HLG.fst")


def compile_HLG(L: Fsa, G: Fsa, H: Fsa, labels_disambig_id_start: int, aux_labels_disambig_id_start: int) -> Fsa:
    """Return the arc-sorted transducer from the tokens of frames to words.

    Words that start alike share their first arcs, which carry the best score among them. No path is dropped or counted
    twice: homophones, variants and back-off all add to the total.

    The result has `phones`, each phone's id on its first frame, and `lm_scores`, G's share of the scores. Its
    `aux_labels` are flat, unless some arc must write several words.

    Args:
        L: Phones in, words out, with a loop on `#0` if G backs off through that symbol.
        labels_disambig_id_start, aux_labels_disambig_id_start: The first `#n` among the phones and among the words.
            A higher id still counts as real if H writes that phone, or L has a pronunciation for that word.
    """
    LG = _compile_LG(expand_outputs(L), G, expand_outputs(H), labels_disambig_id_start, aux_labels_disambig_id_start)
    # Memory peaks here, so LG's attributes follow only after its arcs and H's arc map have been let go.
    attributes, LG.attributes = LG.attributes, {}
    HLG, arc_map = compose(H, LG, ret_arc_maps=True)[::2]
    del LG
    HLG.phones = HLG.aux_labels
    HLG.attributes |= {name: follow(values, arc_map) for name, values in attributes.items()}
    del attributes, arc_map
    HLG = _trimmed(HLG)
    arc_sort_(HLG)
    return HLG


def _compile_LG(L: Fsa, G: Fsa, H: Fsa, first_phone_mark: int, first_word_mark: int) -> Fsa:
    """Return L composed with G, without epsilons or disambiguation symbols."""
    if "aux_labels" not in L.attributes or "aux_labels" not in H.attributes:
        raise InputError("L and H must be transducers, with aux_labels. Read their text with acceptor=False.")
    phones = _without_marks(L.labels, first_phone_mark, real=H.aux_labels)
    spoken = L.aux_labels[(phones != 0) | (L.sources != L.destinations)]
    G = expand_outputs(G)
    words = _without_marks(flat_outputs(G), first_word_mark, real=spoken)

    LG = _trimmed(
        compose(L.replace(labels=phones, within_word=_within_word(L)), G.replace(aux_labels=words, lm_scores=G.scores))
    )
    if not LG.num_arcs:
        raise InputError("L and G accept no sentence in common. Do they use the same ids for words?")
    LG = share_prefixes(LG, LG.attributes.pop("within_word") > 0)
    LG.aux_labels = LG.aux_labels.narrow()
    LG = remove_epsilon(LG)
    LG.aux_labels = LG.aux_labels.narrow()
    return connect(LG)


def _trimmed(product: Fsa) -> Fsa:
    """A product has no state that cannot be reached, and seldom a dead end, so it is seldom worth a copy."""
    return product if coaccessible(product).all() else connect(product)


def _without_marks(labels: NDArray[np.int32], first_mark: int, real: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.where((labels >= first_mark) & ~np.isin(labels, real), 0, labels)


def _within_word(L: Fsa) -> NDArray[np.bool_]:
    """Tell which arcs are the only way into their state. They form trees, so merging them always ends."""
    return (np.bincount(L.destinations)[L.destinations] == 1) & (L.destinations > 0)


def write_lang(lexicon: Lexicon, lm: "NgramModel", lang_dir: StrPath) -> Fsa:
    """Compile HLG with CTC's topology, write all the files of `phonograph compile` or none, and return HLG."""
    for name in ("<blk>", "<blank>"):
        if lexicon.phones.get(name, 0):
            raise InputError(
                f"The phones give {name} the id {lexicon.phones[name]}, but in these graphs the blank's id is 0. "
                "Number it 0, and move the model's column likewise."
            )
    with atomic_folder(lang_dir) as folder:
        lexicon.save(folder)
        G = build_G(lm, lexicon.words)
        G.save(folder / "G.fst")
        marks = find_first_disambig_symbol(lexicon.phones), find_first_disambig_symbol(lexicon.words)
        HLG = compile_HLG(lexicon.L_disambig, G, build_ctc_topo(lexicon.phone_symbols()), *marks)
        del G
        HLG.save(folder / "HLG.pt")
        # For kaldi-decoder 0 is epsilon, so every token moves up by one, the blank included.
        HLG.replace(labels=np.where(HLG.labels < 0, HLG.labels, HLG.labels + 1)).save(folder / "HLG.fst")
    return HLG
