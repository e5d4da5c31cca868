from .decoder import Decoder as Decoder
from .options import Options as Options
from .readout import Hypothesis as Hypothesis
from .recognizer import Recognizer as Recognizer
from .recognizer import Transcription as Transcription
from .stream import Stream as Stream
