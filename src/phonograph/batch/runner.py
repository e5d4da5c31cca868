"""The one loop that runs a job over a corpus. It holds a bounded number of recordings, however many there are."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from phonograph.corpus import Problem, Recording
from phonograph.corpus.records import audio_bytes
from phonograph.errors import InputError, PhonographError
from phonograph.runtime.threads import count_cores

T = TypeVar("T")
Task = Callable[[Recording], T]

_making = threading.Lock()
Batch = list[Recording | Problem]

# A batch is worth the cost of sending it, and yet small enough that all workers finish together.
_BATCH_BYTES = 1 << 20
_BATCH_FILES = 16
# Batches grow with a cluster, so that its one scheduler sees about as many each second whatever its size.
_WORKERS_PER_STEP = 8
# While one worker is busy with a long file, each of the others may run this many batches ahead.
_LEAD = 64
_MOST_DEATHS_IN_A_ROW = 8


class Attempt(NamedTuple):
    """A job's value, or why there is none."""

    value: Any = None
    error: str | None = None


def attempt(job: Task, recording: Recording) -> Attempt:
    """Run `job`, turning whatever goes wrong into a message that names the recording."""
    try:
        return Attempt(job(recording))
    except PhonographError as error:
        place, message = getattr(error, "path", None), str(error)
    except OSError as error:
        place = error.filename or recording.audio
        message = f"{place}: {error.strerror or error}."
    except MemoryError:
        place, message = None, "there is not enough memory for it. Try fewer --jobs."
    except Exception as error:
        place, message = None, f"phonograph failed on it ({type(error).__name__}: {error}). Please report this."
    named = str(place) in map(str, (recording.audio, *recording.inputs))
    return Attempt(error=message if named else f"{recording.audio}: {message}")


def run_batch(run_id: str, make_job: Callable[[], Task], recordings: Sequence[Recording]) -> list[Attempt]:
    """Attempt each recording. The threads of a worker share one job, and so one model, for a whole run."""
    with _making:
        slot = _job_slot(run_id)
        if not slot:
            slot.append(make_job())
    return [attempt(slot[0], recording) for recording in recordings]


@lru_cache(maxsize=2)
def _job_slot(run_id: str) -> list[Task]:
    """A cluster's workers outlive a run, so they keep the jobs of the latest ones only."""
    return []


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What became of one item of a corpus: a `value`, or an `error` that names the file and the cause."""

    item: Recording | Problem
    value: T | None = None
    error: str | None = None

    @property
    def path(self) -> str:
        """The audio, or the file that makes no recording."""
        return str(self.item.path if isinstance(self.item, Problem) else self.item.audio)


class Pool(Protocol):
    """Workers, here or elsewhere. `size` tasks run at once, and one whose worker died raises `lost`."""

    size: int

    @property
    def lost(self) -> type[Exception]: ...

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future: ...

    def check(self) -> None:
        """Raise if waiting has become hopeless."""

    def close(self) -> None: ...


def run_corpus(
    make_job: Callable[[], Task[T]],
    recordings: Iterable[Recording | Problem],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Outcome[T], None, None]:
    """Yield an outcome for each recording and each problem, in their order. No file's failure stops the others.

    Args:
        make_job: Called once in each worker, to load the model. It must be picklable, and its errors end the run.
        jobs: The most processes to use; by default one for each core. With 1, or for a very small corpus, the work
            is done in this process.
        scheduler: The address of a Dask scheduler, whose workers then do the work instead.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be at least 1, not {jobs}.")
    if scheduler is not None:
        from phonograph.batch.pools.dask import Cluster

        cluster = Cluster(scheduler)
        yield from _Run(cluster, make_job).outcomes(_batches(recordings, lambda: 1 + cluster.size // _WORKERS_PER_STEP))
        return
    batches = _batches(recordings)
    first = list(islice(batches, jobs or count_cores()))
    if len(first) > 1:
        from phonograph.batch.pools.local import Processes

        yield from _Run(Processes(len(first)), make_job).outcomes(chain(first, batches))
    elif first:
        job = make_job()
        for item in chain.from_iterable(chain(first, batches)):
            yield _as_outcome(item) if isinstance(item, Problem) else Outcome(item, *attempt(job, item))


def _batches(recordings: Iterable[Recording | Problem], scale: Callable[[], int] = lambda: 1) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for item in recordings:
        batch.append(item)
        size += 0 if isinstance(item, Problem) else audio_bytes(item)
        if size >= _BATCH_BYTES * scale() or len(batch) >= _BATCH_FILES * scale():
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _as_outcome(problem: Problem) -> Outcome:
    return Outcome(problem, error=str(problem))


class _Run:
    """Keeps a pool busy, and sees to it that a dead worker costs at most the file that killed it."""

    def __init__(self, pool: Pool, make_job: Callable[[], Task]) -> None:
        self._pool = pool
        self._task = partial(run_batch, os.urandom(8).hex(), make_job)
        self._queue: deque[tuple[Batch, Future, bool]] = deque()
        self._running: set[Future] = set()
        self._deaths = 0

    def outcomes(self, batches: Iterator[Batch]) -> Iterator[Outcome]:
        with closing(self._pool):
            while self._refill(batches):
                if self._queue[0][1].done():
                    yield from self._collect(*self._queue.popleft())
                else:
                    wait(self._running, timeout=1, return_when=FIRST_COMPLETED)
                self._pool.check()

    def _refill(self, batches: Iterator[Batch]) -> bool:
        """Submit what there is room for, and tell whether anything is left to collect."""
        self._running = {future for future in self._running if not future.done()}
        room = min(2 * self._pool.size - len(self._running), _LEAD * self._pool.size - len(self._queue))
        for batch in islice(batches, max(room, 0)):
            self._queue.append((batch, self._submit(batch), False))
        return bool(self._queue)

    def _submit(self, batch: Batch) -> Future:
        future = self._pool.submit(self._task, [item for item in batch if not isinstance(item, Problem)])
        self._running.add(future)
        return future

    def _collect(self, batch: Batch, future: Future, is_retry: bool) -> Iterator[Outcome]:
        try:
            attempts = iter(future.result())
            self._deaths = 0
        except CancelledError as error:
            raise PhonographError("The scheduler cancelled the work, or went away. Run the command again.") from error
        except self._pool.lost:
            if not is_retry:
                self._queue.extendleft(reversed([([item], self._submit([item]), True) for item in batch]))
                return
            attempts = (self._blame(item) for item in batch if not isinstance(item, Problem))
        for item in batch:
            yield _as_outcome(item) if isinstance(item, Problem) else Outcome(item, *next(attempts))

    def _blame(self, recording: Recording) -> Attempt:
        self._deaths += 1
        if self._deaths >= _MOST_DEATHS_IN_A_ROW:
            raise PhonographError("The workers die on every file. If memory is short, try fewer --jobs.")
        return Attempt(error=f"{recording.audio}: each worker that tried this file died. Is memory short?")
