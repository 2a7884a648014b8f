"""The real huggingface_hub client, against a small hub on loopback."""

import errno
import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import close_session, constants

from models.classifier import download
from models.classifier.backbone import load_backbone
from models.classifier.config import CONFIGS
from models.classifier.download import REVISIONS, backbone_folder
from models.errors import BackboneError
from pipeline.errors import Cancelled
from tests.test_install import ROOT
from tests.tiny_dinov2 import tiny_config

NAME = "facebook/dinov2-small"
CHUNK = 4096
CANCELLED_RUN = f"""
from models.classifier.download import backbone_folder

def cancel(done, total):
    input()
    raise SystemExit(7)

backbone_folder({NAME!r}, cancel)
"""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        if "/resolve/" not in self.path:  # the files alone must do
            self.send_error(503)
            return b""
        name = self.path.rpartition("/")[2]
        body = self.server.files[name]
        etag, start = hashlib.sha256(body).hexdigest(), int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        self.fault = self.server.faults.pop((self.command, name), None)
        body = {"busy": b"", "garbled": bytes(len(body))}.get(self.fault, body[start:])
        self.send_response(429 if self.fault == "busy" else 206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", etag)
        self.send_header("X-Repo-Commit", REVISIONS[NAME])
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body[:CHUNK])
        if len(body) > CHUNK and self.fault != "cut":
            self.server.flowing.wait(20)
            self.wfile.write(body[CHUNK:])

    def log_message(self, *_):
        pass


def wait_for_downloads():
    for thread in threading.enumerate():
        if thread.name.startswith("download"):
            thread.join(20)
            assert not thread.is_alive()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves a tiny DINOv2. While `flowing` is clear, its weights stall after a chunk. `faults` happen once each."""
    tiny_config(tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {path.name: path.read_bytes() for path in (tmp_path / "served").iterdir()}
        server.files["pytorch_model.bin"] = b"a pickle"
        server.asked, server.flowing = [], threading.Event()
        server.starts, server.faults = [], {}
        server.flowing.set()
        address = server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(download.hub, "hf_hub_download", partial(download.hub.hf_hub_download, endpoint=address))
        hashes = {name: hashlib.sha256(server.files[name]).hexdigest() for name in download.FILES}
        monkeypatch.setitem(download.SHA256, NAME, hashes)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", CHUNK)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.flowing.set()
        wait_for_downloads()
        server.shutdown()


def test_every_backbone_that_a_configuration_names_is_pinned():
    assert {config.backbone for config in CONFIGS.values()} == REVISIONS.keys() == download.SHA256.keys()


def test_the_first_use_downloads_the_pinned_files_with_progress(hub, capfd):
    told = []

    def resume_after_a_chunk(done, total):
        told.append((done, total, threading.current_thread()))
        if done >= CHUNK:
            hub.flowing.set()

    hub.flowing.clear()
    capfd.readouterr()
    folder = backbone_folder(NAME, resume_after_a_chunk)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {n: hub.files[n] for n in download.FILES}
    assert all(REVISIONS[NAME] in path for path in hub.asked)
    assert any(CHUNK <= done < total for done, total, _ in told)
    assert {thread for *_, thread in told} == {threading.current_thread()}
    assert capfd.readouterr() == ("", "")


def test_a_cached_copy_loads_without_a_request(hub):
    backbone_folder(NAME)
    hub.asked.clear()
    assert load_backbone(NAME, (1,)).patch == 4
    assert not hub.asked


def test_with_no_hub_and_no_copy_the_error_says_to_connect(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(BackboneError, match=f"{NAME} could not be downloaded. Connect"):
        backbone_folder(NAME)


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(BackboneError, match=r"cannot be stored in .*cache.*Allow writing there, or set HF_HOME"):
        backbone_folder(NAME)


def test_a_path_that_is_gone_is_not_sought_on_the_hub(hub, tmp_path):
    with pytest.raises(BackboneError, match="neither a folder nor"):
        backbone_folder(str(tmp_path / "gone"))
    assert not hub.asked


def test_a_damaged_copy_is_downloaded_again(hub):
    weights = backbone_folder(NAME) / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"rot!")
    assert arrives_whole(hub)


def test_deleting_the_folder_that_the_error_names_mends_a_damaged_copy_that_is_not_pinned(hub):
    other = "facebook/dinov2-large"
    (backbone_folder(other) / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(BackboneError, match="is damaged") as caught:
        load_backbone(other, (1,))
    shutil.rmtree(Path(str(caught.value).partition(" in ")[2].partition(" is damaged")[0]))
    assert load_backbone(other, (1,)).patch == 4


def test_a_stalled_download_can_be_cancelled_and_tried_again(hub, tmp_path):
    def cancel_in_the_stall(done, total):
        if done >= CHUNK:
            raise Cancelled

    hub.flowing.clear()
    with pytest.raises(Cancelled):
        backbone_folder(NAME, cancel_in_the_stall)
    hub.flowing.set()
    wait_for_downloads()
    assert not list((tmp_path / "cache").rglob("model.safetensors"))
    assert (backbone_folder(NAME) / "model.safetensors").read_bytes() == hub.files["model.safetensors"]


def test_a_download_that_falls_silent_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(download, "SILENT_SECONDS", 1)
    hub.flowing.clear()
    with pytest.raises(BackboneError, match=r"sent nothing for 1 seconds. Check your connection"):
        backbone_folder(NAME)


@pytest.fixture
def silent_run(tmp_path):
    """Starts a program whose hub takes the request and never answers, and returns once that has happened."""
    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as stack:

        def start(script):
            environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.getsockname()[1]}"}
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=environment, **pipes)
            )
            stack.callback(process.kill)
            server.settimeout(60)
            stack.enter_context(server.accept()[0])
            return process

        yield start


def test_cancel_ends_the_process_though_the_hub_is_silent(silent_run):
    process = silent_run(CANCELLED_RUN)
    process.communicate("now\n", timeout=8)  # under the client's first time-out
    assert process.returncode == 7


def test_a_hub_that_never_answers_is_given_up(silent_run):
    script = f"from models.classifier import download as d; d.SILENT_SECONDS = 3; d.backbone_folder({NAME!r})"
    assert "sent nothing for 3 seconds" in silent_run(script).communicate(timeout=40)[1]


def test_a_sound_download_needs_no_other_request(hub):
    assert arrives_whole(hub)
    assert {path.rpartition("/")[2] for path in hub.asked} == set(download.FILES)


def arrives_whole(hub):
    return (backbone_folder(NAME) / "model.safetensors").read_bytes() == hub.files["model.safetensors"]


def test_a_broken_transfer_goes_on_where_it_stopped(hub):
    hub.faults["GET", "model.safetensors"] = "cut"
    assert arrives_whole(hub)
    assert max(hub.starts) == CHUNK


@pytest.mark.parametrize("refused", [("HEAD", "model.safetensors"), ("GET", "model.safetensors")])
def test_a_busy_hub_is_waited_for(hub, refused):
    hub.faults[refused] = "busy"
    assert arrives_whole(hub)
    assert not hub.faults


def test_wrong_bytes_of_the_right_length_are_not_kept(hub):
    hub.faults["GET", "model.safetensors"] = "garbled"
    with pytest.raises(BackboneError, match="arrived damaged"):
        backbone_folder(NAME)
    assert arrives_whole(hub)


def test_the_download_goes_through_a_proxy(hub, monkeypatch):
    """The hub is its own proxy here. A proxy is asked for whole addresses, and a server only for paths."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", hub.address)
    close_session()
    try:
        assert arrives_whole(hub)
    finally:
        close_session()
    assert all(path.startswith(hub.address) for path in hub.asked)


def test_a_full_disk_is_named(hub, monkeypatch):
    def write(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("huggingface_hub.file_download.http_get", write)
    with pytest.raises(BackboneError, match=r"cache \(no space left on device\). Free some space"):
        backbone_folder(NAME)
