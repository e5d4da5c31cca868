from .aligner import Aligner as Aligner
from .ctc import ForcedAlignment as ForcedAlignment
from .ctc import forced_align as forced_align
from .settings import Settings as Settings
