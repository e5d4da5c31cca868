from .align import Aligner as Aligner
from .annotation import Alignment as Alignment
from .decode import Recognizer as Recognizer
from .errors import PhonographError as PhonographError
from .g2p import Pronouncer as Pronouncer
from .transcribe import Transcriber as Transcriber
