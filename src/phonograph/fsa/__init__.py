"""Weighted automata and their operations, under k2's names and conventions. Nothing here knows of speech."""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    from phonograph.fsa.k2.absent import find_stand_in
    from phonograph.runtime.tensors import import_torch

    if name == "with_cuda":
        return import_torch().backends.cuda.is_built()
    return find_stand_in(name) or _load(name)
