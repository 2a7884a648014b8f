"""Work on many pieces at once. Threads suffice, since OpenCV, numpy and torch let go of the interpreter."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 6  # more would only wait for the interpreter

_thread = threading.local()


@cache
def usable_cores() -> int:
    """Those that this process may use: its affinity or a container's quota can leave it few of the computer's."""
    from joblib import cpu_count  # the window's start must not wait for it

    return cpu_count()


def useful_threads() -> int:
    """One, on a thread that has the other cores' threads beside it."""
    return 1 if getattr(_thread, "has_fellows", False) else min(usable_cores(), MOST_THREADS)


def thread_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "has_fellows", threads > 1))


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], on_result: Callable[[int], object] = lambda done: None
) -> list[Result]:
    """`work` of each item, in order. `on_result` runs on the caller's thread, and may raise to drop the rest."""
    items = list(items)
    threads = min(useful_threads(), len(items))
    results = []
    with _sharing_cores(threads) if threads > 1 else nullcontext(map) as mapped:
        for result in mapped(work, items):
            results.append(result)
            on_result(len(results))
    return results


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """`work` on another thread. It is waited for at the end, unless that comes by an error."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    yield
    future.result()


@contextmanager
def _sharing_cores(threads: int) -> Iterator[Callable[..., Iterator]]:
    """A `map` over threads. BLAS is held to one core meanwhile, or its idle threads would spin on the others."""
    pool = thread_pool(threads)
    with _libraries().limit(limits=1, user_api="blas"):
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
