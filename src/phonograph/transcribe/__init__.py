"""Speech to punctuated text with exact times: Whisper writes the words, and the aligner checks and places them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
