"""What a worker does: make the job once, then try it on each recording that it is sent."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from phonograph.corpus import Recording
from phonograph.errors import PhonographError

T = TypeVar("T")
Job = Callable[[Recording], T]

_making = threading.Lock()


class Attempt(NamedTuple):
    """A job's value, or why there is none."""

    value: Any = None
    error: str | None = None


def attempt(job: Job, recording: Recording) -> Attempt:
    """Run `job`, turning whatever goes wrong into a message that names the recording."""
    try:
        return Attempt(job(recording))
    except PhonographError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or recording.audio}: {error.strerror or error}."
    except MemoryError:
        message = "there is not enough memory for it. Try fewer --jobs."
    except Exception as error:
        message = f"phonograph failed on it ({type(error).__name__}: {error}). Please report this."
    named = any(str(source) in message for source in (recording.audio, *recording.inputs))
    return Attempt(error=message if named else f"{recording.audio}: {message}")


def run_batch(run_id: str, make_job: Callable[[], Job], recordings: Sequence[Recording]) -> list[Attempt]:
    """Attempt each recording. The threads of a worker share one job, and so one model, for a whole run."""
    with _making:
        slot = _job_slot(run_id)
        if not slot:
            slot.append(make_job())
    return [attempt(slot[0], recording) for recording in recordings]


@lru_cache(maxsize=2)
def _job_slot(run_id: str) -> list[Job]:
    """A cluster's workers outlive a run, so they keep the jobs of the latest ones only."""
    return []
