"""Weighted automata and their operations, under k2's names and conventions. Nothing here knows of speech."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
