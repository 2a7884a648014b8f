"""Networks stay loaded between jobs, for as long as their files and the device stay the same."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

from models.devices import chosen_device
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


def report_download(job: Job, done_bytes: int, total_bytes: int) -> None:
    job.report("Downloading DINOv2 (MB)", done_bytes // 10**6, total_bytes // 10**6)
