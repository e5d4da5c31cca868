"""A whole lang folder: symbol tables, L, G and HLG, as OpenFst, k2 and kaldi-decoder read them."""

from typing import TYPE_CHECKING

import numpy as np

from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_folder
from phonograph.fsa import Fsa
from phonograph.graphs.build_g import build_G
from phonograph.graphs.disambiguation import find_first_disambig_symbol
from phonograph.graphs.hlg import compile_HLG
from phonograph.graphs.lexicon import Lexicon
from phonograph.graphs.topologies import build_ctc_topo

if TYPE_CHECKING:
    from phonograph.lm import NgramModel

LANG_FILES = ("phones.txt", "words.txt", "L.fst.txt", "L_disambig.fst.txt", "G.fst", "HLG.pt", "HLG.fst")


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
