from .graph import Fsa as Fsa
from .ragged import Ragged as Ragged
