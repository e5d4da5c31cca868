"""The processes that share a training: one, or those that `torchrun` started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

import torch
from torch import Tensor, distributed

PATIENCE = timedelta(days=2)  # The others wait while the main process reads the corpus.


class ProcessGroup(NamedTuple):
    """This process's place among the others, and its device."""

    rank: int
    size: int
    device: torch.device

    @property
    def is_main(self) -> bool:
        """Whether this is the one process that writes and reports."""
        return self.rank == 0

    def all_reduce(self, values: Tensor) -> Tensor:
        """Replace `values` with their sum over all processes, and return them."""
        if self.size > 1:
            distributed.all_reduce(values)
        return values

    def broadcast(self, value: float) -> float:
        """Return the main process's `value`, once every process has asked."""
        return self.all_reduce(torch.tensor(value * self.is_main, dtype=torch.float64, device=self.device)).item()


@contextmanager
def join_process_group() -> Iterator[ProcessGroup]:
    """Yield this process's place, on a GPU if there is one."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
        torch.cuda.set_device(device)
    starts = distributed.is_available() and distributed.is_torchelastic_launched() and not distributed.is_initialized()
    if starts:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    joined = distributed.is_available() and distributed.is_initialized()
    yield (
        ProcessGroup(distributed.get_rank(), distributed.get_world_size(), device)
        if joined
        else ProcessGroup(0, 1, device)
    )
    if starts:
        distributed.destroy_process_group()
