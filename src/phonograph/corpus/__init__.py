"""Corpora in any layout, read as small records that describe audio without loading it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
