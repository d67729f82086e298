"""Counts the CPU cores that this process may use."""

import os
from functools import cache


@cache
def _within_quota(cores: int) -> int:
    """Apply any CPU quota. A container sees all of its machine's cores, even if it may use only a few."""
    import joblib

    return min(cores, joblib.cpu_count())


def usable_cores() -> int:
    """Count the usable cores, within the CPU affinity, the quota and the thread-count variables."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        outermost = os.environ.get(name, "").partition(",")[0].strip()
        if outermost.isdecimal() and int(outermost):
            limits.append(int(outermost))
    return _within_quota(cores) if (cores := min(limits)) > 1 else 1
