"""Threads for one long recording. Decoding, the network and the search kernels all release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from phonograph.runtime.threads import count_cores

MOST_THREADS = 8  # The part that holds the lock leaves no work for more.
JOBS_AHEAD_PER_THREAD = 4

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Workers:
    """Runs jobs in the calling thread until `start` is called, since a short recording would only lose by threads.

    Args:
        threads: None for one on each core.
    """

    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self._pool: ThreadPoolExecutor | None = None

    def start(self) -> None:
        """Use the threads from now on."""
        if self._pool is None:
            self._threads = self._threads or min(count_cores(), MOST_THREADS)
            self._pool = ThreadPoolExecutor(self._threads, "phonograph") if self._threads > 1 else None

    def later(self, job: Callable[[], _Result]) -> Callable[[], _Result]:
        """Return a call that gives the job's result. The job starts at once if there are threads."""
        return cache(job) if self._pool is None else self._pool.submit(job).result

    def map(self, work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
        """Yield the results in order, taking only a few jobs ahead. A job must not wait for other jobs."""
        running: deque[Future[_Result]] = deque()
        for job in jobs:
            if self._pool is None:
                yield work(job)
                continue
            running.append(self._pool.submit(work, job))
            if len(running) > JOBS_AHEAD_PER_THREAD * (self._threads or 1):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def close(self) -> None:
        """End the threads, and drop the jobs that have not begun."""
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


ONE_THREAD = Workers(1)
