from .detect import is_corpus as is_corpus
from .detect import read_corpus as read_corpus
from .records import Problem as Problem
from .records import Recording as Recording
from .records import Utterance as Utterance
