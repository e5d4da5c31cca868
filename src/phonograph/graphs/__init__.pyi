from .bigram import create_bigram_phone_lm as create_bigram_phone_lm
from .bigram import estimate_bigram_phone_lm as estimate_bigram_phone_lm
from .disambiguation import find_first_disambig_symbol as find_first_disambig_symbol
from .disambiguation import get_phone_symbols as get_phone_symbols
from .lexicon import Lexicon as Lexicon
from .mmi import MmiTrainingGraphCompiler as MmiTrainingGraphCompiler
from .topologies import build_ctc_topo as build_ctc_topo
from .topologies import build_topo as build_topo
