"""Counting and naming the segments that a loss leaves out."""

import warnings
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from phonograph.errors import InputError


class InfeasibleWarning(UserWarning):
    """No path through a segment's graph fits its frames."""


class InfeasibleLog:
    """Looks at the totals of each batch, warns of those that are -inf, and refuses NaN.

    Totals on a GPU are copied behind the step's back and looked at during a later step, so that no step waits.
    """

    def __init__(self) -> None:
        self._pending: deque[tuple[Any, Tensor, Callable[[int], str]]] = deque()
        self._latest: list[int] = []
        self._count = 0

    def __getstate__(self) -> dict[str, Any]:
        self._settle(wait=True)
        return vars(self)

    @property
    def latest(self) -> list[int]:
        """The positions of the segments that the last batch left out."""
        self._settle(wait=True)
        return self._latest

    @property
    def count(self) -> int:
        """How many segments all batches have left out."""
        self._settle(wait=True)
        return self._count

    def record(self, totals: Tensor, describe: Callable[[int], str]) -> None:
        """Note a batch; `describe` names the segment at a position."""
        copied, arrival = totals.detach().to("cpu", non_blocking=totals.is_cuda), None
        if totals.is_cuda:
            arrival = torch.cuda.current_stream(totals.device).record_event()
        self._pending.append((arrival, copied, describe))
        self._settle(wait=False)

    def _settle(self, *, wait: bool) -> None:
        while self._pending and (wait or self._pending[0][0] is None or self._pending[0][0].query()):
            arrival, totals, describe = self._pending.popleft()
            if arrival is not None:
                arrival.synchronize()
            self._inspect(totals.numpy(), describe)

    def _inspect(self, totals: np.ndarray, describe: Callable[[int], str]) -> None:
        if broken := np.flatnonzero(np.isnan(totals)).tolist():
            raise InputError(
                f"The scores or graph weights of {'; '.join(map(describe, broken))} hold NaN or +inf. "
                "Has training diverged?"
            )
        self._latest = np.flatnonzero(np.isinf(totals)).tolist()
        self._count += len(self._latest)
        if self._latest:
            warnings.warn(
                f"Left out {len(self._latest)} of {len(totals)} segments, which no path fits (is the text too long "
                f"for its frames?): {'; '.join(map(describe, self._latest))}.",
                InfeasibleWarning,
                stacklevel=2,
            )
