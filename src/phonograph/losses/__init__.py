"""Losses for torch: CTC, LF-MMI and MBR over graphs, and the loss on one word of a sequence."""

import lazy_loader

from phonograph.errors import needs_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    with needs_extra("train", f"phonograph.losses.{name}"):
        return _load(name)
