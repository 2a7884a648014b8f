"""DINOv2's files, from Hugging Face or its cache on this computer."""

import errno
import io
import os
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from http import HTTPStatus
from pathlib import Path
from threading import Event
from typing import Any

import huggingface_hub as hub  # its client is imported on first use, which a cached copy does not wait for
from huggingface_hub import constants
from tqdm import tqdm

from models.errors import BackboneError

# Given the bytes done and in all (0 while unknown), several times a second. It cancels by raising.
OnDownload = Callable[[int, int], None]

FILES = ["config.json", "model.safetensors"]
# Pinned, so that a head always meets the weights that it was trained on, and a cached copy needs no request.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
}
REPORT_SECONDS = 0.2

constants.HF_HUB_DISABLE_TELEMETRY = True
constants.HF_HUB_DISABLE_XET = True  # a Xet transfer cannot be cancelled
constants.DOWNLOAD_CHUNK_SIZE = 2**18  # bytes; at the default of 10 MB, progress seems to stall on a slow line


def backbone_folder(name: str, on_download: OnDownload | None = None) -> Path:
    """A folder with the model `name`, which may itself be a folder."""
    if Path(name).is_dir():
        return Path(name)
    if name in REVISIONS:
        copy = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", REVISIONS[name])
        if all(os.path.isfile(copy / file) for file in FILES):  # noqa: PTH113 - Path's raises where access is denied
            return copy
    return _downloaded(name, on_download)


def _downloaded(name: str, on_download: OnDownload | None) -> Path:
    bars: list[tqdm] = []
    stop = Event()

    class HiddenBar(tqdm):
        """The hub tells its progress only to a bar."""

        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            if stop.is_set():
                raise CancelledError
            super().update(n)

    # On a thread of its own, so that a silent network never keeps the caller from cancelling.
    thread = ThreadPoolExecutor(1, "download")
    download = thread.submit(_fetch, name, HiddenBar)
    try:
        while not wait([download], REPORT_SECONDS).done:
            if on_download:
                on_download(*max(((bar.n, bar.total) for bar in bars if bar.unit == "B"), default=(0, 0)))
    finally:
        stop.set()
        thread.shutdown(wait=False)
        for bar in bars:  # while open, each would push a real bar down a line
            bar.close()
    if error := download.exception():
        raise BackboneError(_explain(name, error)) from error
    return download.result()


def _fetch(name: str, bar: type[tqdm]) -> Path:
    """The hub's client resumes a broken transfer, waits out a 429 and obeys the proxy settings."""
    revision = REVISIONS.get(name)
    is_new = not all(isinstance(hub.try_to_load_from_cache(name, file, revision=revision), str) for file in FILES)
    if is_new:  # fail here, or the client first logs each file that it cannot write
        Path(constants.HF_HUB_CACHE).mkdir(parents=True, exist_ok=True)
    folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=FILES, token=False, tqdm_class=bar))
    if is_new:  # by itself it checks only the sizes
        is_sound = False
        try:
            is_sound = not hub.HfApi().verify_repo_checksums(name, revision=folder.name, token=False).mismatches
        finally:
            for file in () if is_sound else FILES:
                (folder / file).resolve().unlink(missing_ok=True)
                (folder / file).unlink(missing_ok=True)
        if not is_sound:
            raise BackboneError(f"{name} arrived damaged, and was deleted. Try again, on another network if need be.")
    return folder


def _explain(name: str, error: BaseException) -> str:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    if isinstance(error, BackboneError):
        return str(error)
    if isinstance(error, HFValidationError):
        return f"{name} is neither a folder nor a model's name. Train the classifier again."
    if isinstance(error, OSError) and error.strerror:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space on that disk" if is_full else "Allow writing there"
        cause = f"{name} cannot be stored in {constants.HF_HUB_CACHE} ({error.strerror.lower()})"
        return f"{cause}. {remedy}, or set HF_HOME to another folder."
    answers = (each.response for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError))
    if any(answer.status_code == HTTPStatus.TOO_MANY_REQUESTS for answer in answers):
        return f"{name} could not be downloaded, because Hugging Face is busy. Try again in a few minutes."
    return f"{name} could not be downloaded. Connect to the internet, or set HTTPS_PROXY to your proxy, and try again."
