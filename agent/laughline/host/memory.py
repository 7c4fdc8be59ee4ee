"""The process's memory. Audio lives only there, so it must never reach a disk."""

import ctypes
import os
import resource
import sys

_LIBC = ctypes.CDLL(None)
_LOCK_ALL_ON_USE = 1 | 2 | 4  # MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT


def keep_memory_off_disk() -> None:
    """Forbid core dumps and, for the service and for root, swapping.

    A Pi's kernel ignores MemorySwapMax by default.
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Under a limit, locking would make allocations fail later.
    is_unlimited = (
        os.geteuid() == 0 or resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY
    )
    if sys.platform == "linux" and is_unlimited:
        _LIBC.mlockall(_LOCK_ALL_ON_USE)


def release_free_memory() -> None:
    """Give freed memory back to the system. glibc would otherwise keep the most that was ever needed."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
