from .aligner import Aligner as Aligner
from .forced import forced_align as forced_align
