"""glibc keeps what each thread has freed for that thread, so one stage's leavings would add to the next one's peak."""

import ctypes
import platform


def trim_heap() -> None:
    """Hand freed memory back to the system. Other allocators do so by themselves."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
