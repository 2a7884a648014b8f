"""When glibc hands freed memory back to the system. Other allocators need no telling."""

import ctypes
import platform

M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3
KEPT_BYTES = 32 << 20  # the most that glibc allows for the second


def keep_freed_memory() -> None:
    """A network would otherwise fetch each layer's memory from the system afresh, which takes a quarter of its time."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, KEPT_BYTES)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 4 * KEPT_BYTES)


def trim_heap() -> None:
    """Each thread keeps what it has freed, so one stage's leavings would add to the next one's peak."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
