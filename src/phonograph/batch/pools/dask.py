"""Workers on many machines, behind a Dask scheduler."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from phonograph.errors import PhonographError, needs_extra

with needs_extra("cluster", "Running on a cluster"):
    from distributed import Client, KilledWorker

CONNECT_SECONDS = 15.0
DESERTED_SECONDS = 60.0
"""How long a cluster may be without any worker, as when they are restarting, before the run stops."""

_CHECK_SECONDS = 2.0
_RESUME = "Finished files are kept: the same command goes on from there."


class Cluster:
    """A connection to a scheduler, which gives a dead worker's tasks to the others."""

    lost = KilledWorker

    def __init__(self, address: str) -> None:
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise PhonographError(f"{address}: no Dask scheduler answers there ({error}).") from error
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._checked = self._staffed = time.monotonic()
        self.size = self._count_threads() or 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Run a function on any worker."""
        if self._client.status != "running":
            raise self._gone()
        return self._executor.submit(_call, lambda: function(*arguments))

    def check(self) -> None:
        """Follow the cluster as it grows and shrinks, and stop waiting for one that is gone."""
        now = time.monotonic()
        if now - self._checked < _CHECK_SECONDS:
            return
        self._checked = now
        if threads := self._count_threads():
            self.size, self._staffed = threads, now
        elif now - self._staffed > DESERTED_SECONDS:
            raise PhonographError(f"{self._address}: there has been no worker for {DESERTED_SECONDS:g} s. {_RESUME}")

    def close(self) -> None:
        """Disconnect, which cancels what is still waiting. The cluster goes on."""
        self._client.close()

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise self._gone()
        try:
            return sum(self._client.nthreads().values())
        except OSError as error:
            raise self._gone() from error

    def _gone(self) -> PhonographError:
        return PhonographError(f"{self._address}: the connection to the scheduler is lost. {_RESUME}")


def _call(task: Callable[[], Any]) -> Any:
    """Dask searches arguments for tasks and futures; inside a closure, ours travel as they are."""
    return task()
