"""Audio from files, bytes, commands and arrays, as the models take it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
