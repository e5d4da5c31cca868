from .decoder import Decoder as Decoder
from .hypothesis import Hypothesis as Hypothesis
from .options import Options as Options
from .recognizer import Recognizer as Recognizer
from .recognizer import Transcription as Transcription
from .stream import Stream as Stream
