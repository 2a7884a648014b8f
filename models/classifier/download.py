"""DINOv2's files, from Hugging Face or its cache on this computer."""

import errno
import hashlib
import io
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from http import HTTPStatus
from pathlib import Path
from threading import Event, Thread
from typing import Any

import huggingface_hub as hub  # its client is imported on first use
from huggingface_hub import constants
from tqdm import tqdm

from models.errors import BackboneError

# Given the bytes done and in all (0 while unknown), several times a second. It cancels by raising.
OnDownload = Callable[[int, int], None]

FILES = ["config.json", "model.safetensors"]
# Pinned, so that a head always meets the weights that it was trained on.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
}
SHA256 = {
    "facebook/dinov2-small": {
        "config.json": "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
        "model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    },
    "facebook/dinov2-base": {
        "config.json": "f7ff4cfa73d2f70647dbf6950541ad25d73082d54c2e7e9bded160c7656b2a70",
        "model.safetensors": "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    },
}
REPORT_SECONDS = 0.2
# With no byte for this long, it is given up. The client's own time-outs and retries add up to over six minutes.
SILENT_SECONDS = max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT)

constants.HF_HUB_DISABLE_TELEMETRY = True
constants.HF_HUB_DISABLE_XET = True  # a Xet transfer cannot be cancelled
constants.DOWNLOAD_CHUNK_SIZE = 2**16  # bytes; at the default of 10 MB, a slow line would seem silent


def backbone_folder(name: str, on_download: OnDownload | None = None) -> Path:
    """A folder with the model `name`, which may itself be a folder."""
    if Path(name).is_dir():
        return Path(name)
    paths = [_cached(name, file) or _downloaded(name, file, on_download) for file in FILES]
    return paths[0].parent


def _cached(name: str, file: str) -> Path | None:
    try:
        found = hub.try_to_load_from_cache(name, file, revision=REVISIONS.get(name))
        return _if_sound(name, Path(found)) if isinstance(found, str) else None
    except (OSError, ValueError) as error:
        raise BackboneError(_explain(name, error)) from error


def _if_sound(name: str, path: Path) -> Path | None:
    """A file that differs from its pinned hash is deleted, or the client would go on offering it."""
    if name not in SHA256:
        return path
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest == SHA256[name][path.name]:
        return path
    path.resolve().unlink()
    path.unlink(missing_ok=True)  # the link to it, where the cache has links
    return None


def _downloaded(name: str, file: str, on_download: OnDownload | None) -> Path:
    bars: list[tqdm] = []
    stop = Event()
    download: Future[Path] = Future()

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

    def fetch() -> None:
        try:
            download.set_result(_fetch(name, file, HiddenBar))
        except Exception as error:
            download.set_exception(error)

    # A daemon, so that a silent network holds up neither Cancel nor the end of the program.
    thread = Thread(target=fetch, name="download", daemon=True)
    thread.start()
    try:
        _watch(name, download, bars, on_download)
    finally:
        stop.set()
        thread.join(REPORT_SECONDS)  # time to delete its partial file
        for bar in bars:  # while open, each would push a real bar down a line
            bar.close()
    if error := download.exception():
        raise BackboneError(_explain(name, error)) from error
    return download.result()


def _watch(name: str, download: Future[Path], bars: list[tqdm], on_download: OnDownload | None) -> None:
    """Report its progress until it ends, or falls silent."""
    heard_bytes = 0
    heard_at = time.monotonic()
    while not wait([download], REPORT_SECONDS).done:
        done, total = (bars[-1].n, bars[-1].total or 0) if bars else (0, 0)
        if on_download:
            on_download(done, total)
        if done != heard_bytes:
            heard_bytes = done
            heard_at = time.monotonic()
        elif time.monotonic() > heard_at + SILENT_SECONDS:
            cause = f"{name} could not be downloaded, because Hugging Face sent nothing for {SILENT_SECONDS} seconds"
            raise BackboneError(f"{cause}. Check your connection, or set HTTPS_PROXY to your proxy, and try again.")


def _fetch(name: str, file: str, bar: type[tqdm]) -> Path:
    """The hub's client resumes a broken transfer, waits out a 429 and obeys the proxy settings."""
    path = Path(hub.hf_hub_download(name, file, revision=REVISIONS.get(name), token=False, tqdm_class=bar))
    if not _if_sound(name, path):
        raise BackboneError(f"{name} arrived damaged, and was deleted. Try again, on another network if need be.")
    return path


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
