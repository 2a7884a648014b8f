"""Where networks run, and what happens when a GPU fails."""

import logging
import warnings
from collections.abc import Callable
from functools import cache
from threading import RLock
from typing import TypeVar

import torch

from models.device_choice import DEVICES, chosen_device
from models.errors import DeviceError

Network = TypeVar("Network", bound=torch.nn.Module)
Result = TypeVar("Result")

_gpu = RLock()  # MPS crashes the process if two threads use it at once (pytorch issue 197805)
_log = logging.getLogger("jigsight")


def best_device() -> torch.device:
    return _first_that_works(("cuda", "mps"))


def training_device() -> torch.device:
    """Never MPS, which lacks operations that training needs, and would be filled by the renderer's thread."""
    if chosen_device() == "mps":
        raise DeviceError("Training needs operations that Apple's GPU lacks. Train with --device cpu.")
    return _first_that_works(("cuda",))


def placed(network: Network) -> Network:
    """The network, on the best device that has room for it."""
    device = best_device()
    with _gpu:
        try:
            return network.to(device)
        except RuntimeError as error:
            _give_up(error)
        return network.cpu()


def in_bfloat16(network: Network) -> Network:
    """The network in bfloat16, where it lies on a CPU that has instructions for that: it then runs twice as fast.

    Any other CPU would emulate them, slowly. The network must cast its own input, and cannot be trained afterwards.
    """
    # The public way to ask, `torch.cpu.get_capabilities`, is newer than the oldest torch that is supported.
    is_native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return network.bfloat16() if is_native and next(network.parameters()).is_cpu else network


def run_on_device(network: torch.nn.Module, work: Callable[[torch.device], Result]) -> Result:
    """Do `work` where the network lies. If a GPU fails at it, the network goes to the CPU for good and tries again.

    `work` must leave no tensor on the device in its result.
    """
    with _gpu:
        if (device := next(network.parameters()).device).type != "cpu":
            try:
                return work(device)
            except RuntimeError as error:  # cuDNN, cuBLAS and MPS each have their own words for a lack of memory
                _give_up(error)
            device = next(network.cpu().parameters()).device
    return work(device)


def _first_that_works(gpus: tuple[str, ...]) -> torch.device:
    chosen = chosen_device()
    if chosen == "auto":
        return torch.device(next((name for name in gpus if _is_offered(name) and not _fault_of(name)), "cpu"))
    if chosen != "cpu" and not (_is_offered(chosen) and not _fault_of(chosen)):
        raise DeviceError(
            f"This PyTorch finds no {DEVICES[chosen]} that it can run on. Choose the device auto or cpu, "
            "or install a PyTorch that suits this computer."
        )
    return torch.device(chosen)


def _is_offered(name: str) -> bool:
    with warnings.catch_warnings(action="ignore"):  # of a driver that is too old, which then counts as none
        return torch.cuda.is_available() if name == "cuda" else torch.backends.mps.is_available()


@cache
def _fault_of(name: str) -> str | None:
    """A card can be on offer and yet too old or too new for this build's kernels. Only running some shows it."""
    try:
        with _gpu, warnings.catch_warnings(action="ignore"):
            _try_out(name)
    except RuntimeError as error:
        _log.warning("The GPU is not used, because PyTorch cannot run on it (%s).", _first_line(error))
        return _first_line(error)
    return None


def _try_out(name: str) -> None:
    image = torch.ones(1, 3, 8, 8, device=name)
    (torch.nn.functional.conv2d(image, image[..., :3, :3]).relu() @ image[..., :6, :]).cpu()


def _give_up(error: RuntimeError) -> None:
    cause = "ran out of memory" if "out of memory" in str(error) else f"failed ({_first_line(error)})"
    _log.warning("The GPU %s, so the CPU takes over. That is slower.", cause)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:120]
