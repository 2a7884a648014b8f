"""Telling a lack of memory from other failures. Standard library only, since it may be why no other would load."""

import errno
import re
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import resource

# How the loader, Python, torch, OpenCV and C++ say it.
OUT_OF_MEMORY = re.compile(
    r"failed to map segment|cannot map zero-fill|can(no|')t allocate memory|can't start new thread|"
    r"not enough memory|paging file is too small|insufficient memory|bad_alloc|bad allocation|out of memory",
    re.IGNORECASE,
)
ON_GPU = re.compile(r"(CUDA|CUDA error:|MPS backend) out of memory")

LEAST_ADDRESSES = 8e9  # bytes: the libraries reserve far more than they use
LEAST_MEMORY = 2e9
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_warning() -> str | None:
    """Said beforehand, because at a limit the process may be aborted or killed with no chance to explain."""
    if (limit := memory_limit()) and limit < LEAST_ADDRESSES:
        return f"Jigsight may run out of memory. {_limit_advice(limit)}"
    with suppress(OSError, ValueError):
        if (limit := int(CONTAINER_LIMIT.read_text())) < LEAST_MEMORY:
            return f"Jigsight may run out of memory. Its container has {limit / 1e9:.1f} GB. Give it 4 GB or more."
    return None


def memory_limit() -> int | None:
    """Bytes, if `ulimit` or a batch system has set a limit on this process."""
    if sys.platform == "win32":
        return None
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def memory_advice(error: BaseException) -> str | None:
    """A sentence, if a lack of memory lies behind this error."""
    cause: BaseException | None = error
    while cause:
        if ON_GPU.search(str(cause)):
            return "The GPU ran out of memory. Use the CPU as the device, or in training a smaller --batch."
        if _is_lack(cause):
            if limit := memory_limit():
                return f"Jigsight ran out of memory. {_limit_advice(limit)}"
            return "Jigsight ran out of memory. Close other programs, or use fewer or smaller photos."
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)
    return None


def _limit_advice(limit: int) -> str:
    return f"Its memory is limited to {limit / 1e9:.1f} GB. Lift the limit, as with `ulimit -v unlimited`."


def _is_lack(error: BaseException) -> bool:
    is_refusal = isinstance(error, OSError) and error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or is_refusal or bool(OUT_OF_MEMORY.search(str(error)))
