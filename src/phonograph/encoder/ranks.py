"""Doing a thing once for all the processes of a distributed job."""

import sys
from collections.abc import Callable

from phonograph.errors import PhonographError


def from_first_rank(make: Callable[[], str]) -> str:
    """Return what `make` gives on rank 0, to every rank. If it fails there, all raise and none is left waiting."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return make()
    outcome = ["", "it was interrupted"]
    try:
        if distributed.get_rank() == 0:
            outcome = [make(), ""]
    except Exception as error:
        outcome[1] = repr(error)
        raise
    finally:
        distributed.broadcast_object_list(outcome, src=0)
    if outcome[1]:
        raise PhonographError(f"The process of rank 0 failed: {outcome[1]}")
    return outcome[0]
