from .aligner import Aligner as Aligner
from .forced import ForcedAlignment as ForcedAlignment
from .forced import forced_align as forced_align
