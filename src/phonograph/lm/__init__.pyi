from .arpa import read_arpa as read_arpa
from .cached import load_lm as load_lm
from .kneser_ney import estimate as estimate
from .model import NgramModel as NgramModel
from .model import Ngrams as Ngrams
from .writer import write_arpa as write_arpa
