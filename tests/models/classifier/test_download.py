import errno
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from models.classifier import download
from models.classifier.download import backbone_folder
from models.errors import BackboneError
from pipeline.errors import Cancelled

NAME = "maker/model"
WEIGHTS = save({"weight": np.arange(1000.0)})


class Hub:
    """Stands in for the HTTP client. `body` yields the weights file, and may break or stall on the way."""

    def __init__(self):
        self.requests, self.body = 0, lambda: [WEIGHTS[:3000], WEIGHTS[3000:]]

    @contextmanager
    def stream(self, method, url, **options):
        self.requests += 1
        body = self.body if url.endswith(".safetensors") else lambda: [b"{}"]
        yield SimpleNamespace(raise_for_status=lambda: None, iter_bytes=body, headers={"content-length": len(WEIGHTS)})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(download, "get_session", lambda: hub)
    yield hub
    for thread in threading.enumerate():
        if thread.name == "download":
            thread.join(5)
            assert not thread.is_alive()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_first_use_downloads_with_progress_and_the_next_asks_for_nothing(hub):
    told = []
    folder = backbone_folder(NAME, lambda done, total: told.append((done, total)))
    assert (folder / "model.safetensors").read_bytes() == WEIGHTS
    assert {(3000, len(WEIGHTS)), (len(WEIGHTS), len(WEIGHTS))} <= set(told)
    assert backbone_folder(NAME) == folder
    assert hub.requests == 2


def test_a_copy_in_the_hub_cache_is_used(hub, tmp_path):
    model = tmp_path / "hub" / "models--maker--model"
    files = {"refs/main": b"abc", "snapshots/abc/config.json": b"{}", "snapshots/abc/model.safetensors": WEIGHTS}
    for name, data in files.items():
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_bytes(data)
    assert backbone_folder(NAME) == model / "snapshots" / "abc"
    assert hub.requests == 0


def test_a_damaged_copy_is_downloaded_again(hub):
    (backbone_folder(NAME) / "model.safetensors").write_bytes(WEIGHTS[:-1])
    assert (backbone_folder(NAME) / "model.safetensors").read_bytes() == WEIGHTS


def no_network():
    raise ConnectionError


def dropped():
    yield WEIGHTS[:3000]
    raise TimeoutError


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (no_network, "could not be downloaded"),
        (dropped, "could not be downloaded"),
        (lambda: [WEIGHTS[:3000]], "arrived damaged"),
        (lambda: [b"<html>Sign in to use this network</html>"], "arrived damaged"),
    ],
    ids=["no network", "dropped", "cut short", "login page"],
)
def test_a_broken_download_is_explained_and_leaves_nothing(hub, tmp_path, body, words):
    hub.body = body
    with pytest.raises(BackboneError, match=f"{NAME} {words}"):
        backbone_folder(NAME)
    assert not files_in(tmp_path)


def test_a_full_disk_is_explained(hub, tmp_path, monkeypatch):
    def full(source, target):
        target.write(b"{")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(download.shutil, "copyfileobj", full)
    with pytest.raises(BackboneError, match="No space left"):
        backbone_folder(NAME)
    assert not files_in(tmp_path)


def test_a_stalled_download_can_be_cancelled(hub, tmp_path):
    resumed, told = threading.Event(), []

    def stalled():
        yield WEIGHTS[:3000]
        resumed.wait(20)
        yield WEIGHTS[3000:]

    def cancel_in_the_stall(done, total):
        told.append(done)
        if told.count(3000) == 2:
            raise Cancelled

    hub.body = stalled
    with pytest.raises(Cancelled):
        backbone_folder(NAME, cancel_in_the_stall)
    resumed.set()
    assert not files_in(tmp_path)
