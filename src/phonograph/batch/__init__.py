"""Run a job over a corpus, on one core, all of them or a cluster, with a result or an error for each file."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
