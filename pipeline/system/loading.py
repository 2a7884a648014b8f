"""Networks stay loaded between jobs, for as long as their files and the device stay the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch

from models.device_choice import chosen_device
from models.weights import weights_path
from pipeline.system.job import Job
from pipeline.system.threads import usable_cores

Network = TypeVar("Network")

_loaded: dict[str, tuple[tuple[Path, int, str], Any]] = {}


def loaded(name: str, load: Callable[[Path], Network], job: Job) -> Network:
    if torch.get_num_threads() > usable_cores():  # torch knows nothing of a container's quota
        torch.set_num_threads(usable_cores())
    path = weights_path(name, job.models)
    version = path, path.stat().st_mtime_ns if path.exists() else 0, chosen_device()
    if name not in _loaded or _loaded[name][0] != version:
        _loaded[name] = version, load(path)
    return _loaded[name][1]


@contextmanager
def one_core_each() -> Iterator[None]:
    """For threads that each run a small network: they would otherwise all spread over every core."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(cores)


def report_download(job: Job, done_bytes: int, total_bytes: int) -> None:
    job.report("Downloading DINOv2 (MB)", done_bytes // 10**6, total_bytes // 10**6)
