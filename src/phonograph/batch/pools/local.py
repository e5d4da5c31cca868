"""Worker processes on this machine, run by loky. They are never forked, and never run the user's script again."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from phonograph.runtime.threads import ONE_THREAD


class Processes:
    """Each worker is a pool of its own and takes one task at a time, so a death costs one task and tells which."""

    lost = BrokenExecutor

    def __init__(self, count: int) -> None:
        self.size, self._closed = count, False
        self._workers = [_new_worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count, "phonograph", _block_interrupts)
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
        except BrokenExecutor:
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
    return ProcessPoolExecutor(1, env=ONE_THREAD, initializer=_settle_in, initargs=(os.getpid(),))


def _block_interrupts() -> None:
    """A worker inherits this from the thread that starts it, so Ctrl-C is left to the parent from the first moment."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _settle_in(parent: int) -> None:
    """Keep a worker off the parent's input and output, and end it if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
