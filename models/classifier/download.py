"""Where DINOv2's files are: on this computer if possible, else fetched from Hugging Face.

The hub's own downloader reports every 10 MB and retries for minutes, so it can be neither followed nor cancelled.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread

from huggingface_hub import constants, get_session, hf_hub_url, try_to_load_from_cache
from safetensors import SafetensorError, safe_open

from models.errors import BackboneError

# Given the bytes done and in all (0 while unknown), several times a second. It cancels by raising.
OnDownload = Callable[[int, int], None]

CONFIG, WEIGHTS = "config.json", "model.safetensors"
TICK = 0.2  # seconds between reports while nothing arrives


def backbone_folder(name: str, on_download: OnDownload | None = None) -> Path:
    """A folder with the model `name`, which may itself be a folder. A damaged copy is downloaded again."""
    if Path(name).is_dir():
        return Path(name)
    try:
        cached = try_to_load_from_cache(name, WEIGHTS)
    except ValueError as error:
        raise BackboneError(f"{name} is neither a folder nor a model's name. Train the classifier again.") from error
    if isinstance(cached, str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    folder = Path(constants.HF_ASSETS_CACHE) / "jigsight" / name.replace("/", "--")
    if not _is_whole(folder):
        _download(name, folder, on_download or (lambda done, total: None))
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        json.loads((folder / CONFIG).read_bytes())
        with safe_open(folder / WEIGHTS, "numpy"):  # checks the file's length against its header
            return True
    except (OSError, SafetensorError, ValueError):
        return False


def _download(name: str, folder: Path, on_download: OnDownload) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in (CONFIG, WEIGHTS):
            # A file without a name vanishes however the program ends.
            with tempfile.TemporaryFile(dir=folder) as partial, closing(_chunks(name, file)) as chunks:
                due = 0.0
                for chunk, total in chunks:
                    partial.write(chunk)
                    if time.monotonic() >= due or partial.tell() == total:
                        on_download(*((partial.tell(), total) if file == WEIGHTS else (0, 0)))
                        due = time.monotonic() + TICK / 2
                partial.seek(0)
                with (folder / file).open("wb") as whole:
                    shutil.copyfileobj(partial, whole)
        if not _is_whole(folder):
            raise BackboneError(f"The download of {name} arrived damaged. Check the internet connection and try again.")
    except OSError as error:
        raise BackboneError(f"{name} cannot be stored in {folder} ({error.strerror}). Make room there.") from error
    finally:
        if not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _chunks(name: str, file: str) -> Generator[tuple[bytes, int], None, None]:
    """Parts of a file with its whole length. While the network is silent the parts are empty, so nothing blocks."""
    arrived: SimpleQueue[tuple[bytes, int] | Exception | None] = SimpleQueue()
    stop, total = Event(), 0

    def receive() -> None:
        try:
            url, timeout = hf_hub_url(name, file), constants.HF_HUB_DOWNLOAD_TIMEOUT
            with get_session().stream("GET", url, follow_redirects=True, timeout=timeout) as response:
                response.raise_for_status()
                for chunk in response.iter_bytes():
                    if stop.is_set():
                        break
                    arrived.put((chunk, int(response.headers.get("content-length", 0))))
            arrived.put(None)
        except Exception as error:  # the hub's HTTP library, and so its errors, change with its version
            arrived.put(error)

    receiver = Thread(target=receive, name="download", daemon=True)
    receiver.start()
    try:
        while True:
            try:
                part = arrived.get(timeout=TICK)
            except Empty:
                part = b"", total
            if part is None:
                return
            if isinstance(part, Exception):
                raise BackboneError(f"{name} could not be downloaded. Connect to the internet and try again.") from part
            total = part[1]
            yield part
    finally:
        stop.set()
        receiver.join(TICK)
