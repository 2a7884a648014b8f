"""With stand-ins for a GPU, so that they run on any computer."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from models import devices, replay
from models.device_choice import use_device
from models.devices import best_device, placed, run_on_device, training_device
from models.errors import DeviceError
from pipeline.system.job import Job
from pipeline.system.loading import loaded


@pytest.fixture
def gpus(monkeypatch):
    """Maps each GPU that PyTorch is to offer to the error that using it raises, or to None."""
    offered = {}

    def try_out(name):
        if offered[name]:
            raise offered[name]

    monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in offered)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in offered)
    monkeypatch.setattr(devices, "_try_out", try_out)
    devices._fault_of.cache_clear()
    yield offered
    devices._fault_of.cache_clear()


class StandIn:
    """A network that only knows where it lies."""

    def __init__(self, device="cpu", fits=True):
        self.device, self.fits = torch.device(device), fits

    def parameters(self):
        yield SimpleNamespace(device=self.device)

    def to(self, device):
        if not self.fits:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")
        self.device = device
        return self

    def cpu(self):
        self.device = torch.device("cpu")
        return self


def test_the_trial_is_sound_on_a_device_that_works():
    assert devices._fault_of.__wrapped__("cpu") is None


def test_a_card_that_this_build_has_no_kernels_for_is_passed_over_aloud(gpus, caplog):
    gpus["cuda"] = RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice")
    assert best_device().type == best_device().type == "cpu"
    assert len(caplog.messages) == 1 and "no kernel image" in caplog.text
    use_device("cuda")
    with pytest.raises(DeviceError, match="no NVIDIA GPU"):
        best_device()


def test_the_choice_is_obeyed_and_networks_are_loaded_again(gpus):
    gpus["cuda"] = None
    assert loaded("stand-in", lambda _: placed(StandIn()), Job()).device.type == training_device().type == "cuda"
    use_device("cpu")
    assert loaded("stand-in", lambda _: placed(StandIn()), Job()).device.type == training_device().type == "cpu"
    with pytest.raises(DeviceError, match='no device called "tpu"'):
        use_device("tpu")


def test_a_mac_solves_on_its_gpu_and_trains_on_its_cpu(gpus):
    gpus["mps"] = None
    assert (best_device().type, training_device().type) == ("mps", "cpu")
    use_device("mps")
    with pytest.raises(DeviceError, match="--device cpu"):
        training_device()


@pytest.mark.parametrize(("device", "together"), [("mps", False), ("cpu", True)])
def test_only_one_thread_at_a_time_uses_a_gpu(device, together):
    both = threading.Barrier(2, timeout=20 if together else 0.1)

    def meet(_device):
        try:
            both.wait()
        except threading.BrokenBarrierError:
            return False
        return True

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run_on_device, [StandIn(device), StandIn(device)], [meet, meet])) == [together] * 2


def test_when_the_gpu_is_full_the_cpu_takes_over_aloud(gpus, caplog):
    def work(device):
        if device.type != "cpu":
            raise RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)")
        return "answer"

    network = StandIn("mps")
    assert run_on_device(network, work) == run_on_device(network, work) == "answer"
    gpus["cuda"] = None
    assert placed(StandIn(fits=False)).device.type == "cpu"
    assert caplog.messages == ["The GPU ran out of memory, so the CPU takes over. That is slower."] * 2


def test_the_pool_of_samples_fits_a_small_card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (2e9, 4e9))
    assert replay._Pool(torch.device("cuda")).room < 1e9


def test_a_pool_smaller_than_the_first_batches_still_gives_them(monkeypatch):
    monkeypatch.setattr(replay, "POOL_BYTES", {"cpu": 100})
    batches = replay.rendered_batches(lambda _rng: [(np.ones(10),)], 0, 4, 0, torch.device("cpu"))
    assert next(batches)[0].shape == (4, 10)


def test_importing_ultralytics_leaves_the_callers_program_as_it_was():
    script = """
import os, sys, warnings, cv2, numpy, PIL.Image, torch
numpy.set_printoptions(precision=2, linewidth=50)
torch.set_printoptions(precision=2, linewidth=50)
def state():
    functions = torch.save, PIL.Image.open, cv2.imread, cv2.imwrite, cv2.imshow
    printed = str(numpy.arange(30) / 7), str(torch.arange(30) / 7)
    return functions, printed, dict(os.environ), list(warnings.filters), cv2.getNumThreads(), sys.stdout.encoding
before = state()
import platform
sys.getwindowsversion = lambda: type('Version', (), {'build': 0})
platform.system = lambda: "Windows" if "ultralytics" in sys._getframe(1).f_code.co_filename else "Linux"
import models.detector.yolo
assert sys.modules["ultralytics.utils"].WINDOWS  # where it changes the most
for old, new in zip(before, state()):
    assert old == new, (old, new)
"""
    prelude = "import sys; sys.stdout.reconfigure(encoding='cp1252')"
    run = subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
