"""How many cores there are, and how to keep a process to one of them."""

import os

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
"""Set before NumPy loads, this stops its libraries from starting a thread for every core."""


def count_cores() -> int:
    """Return how many cores this process may use, within its affinity and its container's quota."""
    from loky import cpu_count

    return cpu_count()


def usual_threads(most: int | None = None) -> int:
    """Return the threads for a library that, left to itself, takes all the machine's cores whatever the quota."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(limit)
    return min(count_cores(), most) if most else count_cores()
