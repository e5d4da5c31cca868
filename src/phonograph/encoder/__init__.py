"""Labels to integers and back, with the names, results and files of SpeechBrain's encoders."""

from .categorical import DEFAULT_UNK, CategoricalEncoder
from .ctc import DEFAULT_BLANK, CTCTextEncoder
from .text import DEFAULT_BOS, DEFAULT_EOS, TextEncoder, load_text_encoder_tokens

__all__ = [
    "DEFAULT_BLANK",
    "DEFAULT_BOS",
    "DEFAULT_EOS",
    "DEFAULT_UNK",
    "CTCTextEncoder",
    "CategoricalEncoder",
    "TextEncoder",
    "load_text_encoder_tokens",
]
