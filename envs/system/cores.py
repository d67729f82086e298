"""How many threads to run."""

import os


def usable_cores() -> int:
    """Those that this process may run on, within the limits that schedulers and users set by variable."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        outermost = os.environ.get(name, "").partition(",")[0].strip()
        if outermost.isdecimal() and int(outermost):
            limits.append(int(outermost))
    return min(limits)
