from .arpa import read_arpa as read_arpa
from .model import NgramModel as NgramModel
from .model import Ngrams as Ngrams
