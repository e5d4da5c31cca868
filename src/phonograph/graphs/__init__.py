"""Graphs of speech: topologies, lexicons, n-grams, and the compilers that join them for training and decoding."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
