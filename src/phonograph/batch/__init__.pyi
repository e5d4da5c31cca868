from .align import AlignResult as AlignResult
from .align import align_corpus as align_corpus
from .runner import Outcome as Outcome
from .runner import run_corpus as run_corpus
from .transcribe import transcribe_corpus as transcribe_corpus
