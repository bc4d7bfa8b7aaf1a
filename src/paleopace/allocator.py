"""Keeping the memory of one block of draws for the next."""

import ctypes
import platform
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # see mallopt(3)


@cache
def keep_freed_memory() -> None:
    """Stop glibc from returning each block's arrays to the system, and faulting them in again.

    That costs a fifth of the time, and nearly half under the setting that Dask gives its workers.
    These thresholds are the ones that glibc adopts by itself once a large array has been freed.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 2**24)
        mallopt(M_TRIM_THRESHOLD, 2**25)
