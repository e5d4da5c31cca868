"""Worker processes on this machine. They are spawned, never forked, so every system behaves alike.

`ProcessPoolExecutor` would run the user's script again in each worker, and lose every task when one worker dies.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import cloudpickle

from phonograph.runtime.threads import ONE_THREAD

# Ctrl-C is left to the parent, from the first moment.
_MAIN = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from phonograph.batch.pools.worker import serve
serve()
"""


class Processes:
    """Workers that each take one task at a time, so that a death costs one task and tells which."""

    lost = BrokenExecutor

    def __init__(self, count: int) -> None:
        self.size = count
        self._closed = False
        self._workers = [_start() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count, "phonograph")
        self._idle: SimpleQueue[int] = SimpleQueue()
        for number in range(count):
            self._idle.put(number)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Run a function on the next idle worker."""
        return self._threads.submit(self._call, cloudpickle.dumps((function, arguments)))

    def _call(self, task: bytes) -> Any:
        number = self._idle.get()
        try:
            value, error = _exchange(self._workers[number], task)
        except (EOFError, OSError, pickle.UnpicklingError) as cause:
            if not self._closed:
                _stop([self._workers[number]])
                self._workers[number] = _start()
            raise BrokenExecutor from cause
        finally:
            self._idle.put(number)
        if error:
            raise error
        return value

    def check(self) -> None:
        """Nothing to watch here: a dead worker fails its task at once."""

    def close(self) -> None:
        """Stop the workers, whatever they are doing."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        _stop(self._workers)


def _start() -> subprocess.Popen:
    command = [sys.executable, "-P", "-c", _MAIN, *sys.path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD)


def _exchange(worker: Any, task: bytes) -> tuple[Any, Exception | None]:
    pickle.dump(task, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _stop(workers: list[subprocess.Popen]) -> None:
    for worker in workers:
        worker.kill()
    for worker in workers:
        with suppress(OSError), worker:  # Closes its pipes, and waits for it.
            pass
