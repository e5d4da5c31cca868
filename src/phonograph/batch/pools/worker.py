"""The life of a worker process: tasks come in on stdin, and their values or errors go out on stdout."""

import os
import pickle
import threading
import time
import traceback
from contextlib import suppress
from typing import Any


def serve() -> None:
    """Run tasks until the parent is gone."""
    tasks, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Neither a library that prints nor a command that reads may get at the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, OSError, pickle.UnpicklingError), replies:
        while True:
            pickle.dump(_run(pickle.load(tasks)), replies)
            replies.flush()


def _run(task: bytes) -> tuple[Any, Exception | None]:
    try:
        function, arguments = pickle.loads(task)
        return function(*arguments), None
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return None, error


def _exit_with(parent: int) -> None:
    """Do not finish a long task for a parent that was killed. On Windows, only the closed pipe tells of that."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
