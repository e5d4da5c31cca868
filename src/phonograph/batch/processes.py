"""Worker processes on this machine. They are spawned, never forked, so every system behaves alike."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from phonograph.batch.cores import ONE_THREAD


class Processes:
    """Workers that each have an executor to themselves, so that a death costs one task and tells which."""

    lost = BrokenProcessPool

    def __init__(self, count: int) -> None:
        self.size = count
        self._closed = False
        self._threads = ThreadPoolExecutor(count, "phonograph")
        self._workers = [_new_worker() for _ in range(count)]
        self._idle: SimpleQueue[int] = SimpleQueue()
        for number in range(count):
            self._idle.put(number)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Run a function on the next idle worker."""
        return self._threads.submit(self._call, function, *arguments)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        number = self._idle.get()
        try:
            return self._workers[number].submit(function, *arguments).result()
        except BrokenProcessPool:
            if not self._closed:
                self._workers[number] = _new_worker()
            raise
        finally:
            self._idle.put(number)

    def check(self) -> None:
        """Nothing to watch here: a dead worker fails its task at once."""

    def close(self) -> None:
        """Stop the workers, whatever they are doing."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.shutdown(kill_workers=True)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=ONE_THREAD)


def _prepare(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
