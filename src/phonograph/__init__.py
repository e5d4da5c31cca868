"""Align, transcribe and pronounce speech. Nothing heavy loads until one of these names is used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
