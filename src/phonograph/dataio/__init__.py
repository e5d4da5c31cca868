"""Audio, corpora, manifests, datasets and padding. A name loads its module on first use, and torch only for tensors."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
