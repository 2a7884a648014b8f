"""Which device the person has chosen. It holds for the whole process, and choosing does not load torch."""

from models.errors import DeviceError

DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)"}

_chosen = "auto"


def use_device(name: str) -> None:
    """Run networks on one of `DEVICES` from now on."""
    global _chosen
    if name not in DEVICES:
        raise DeviceError(f'There is no device called "{name}". Choose one of {", ".join(DEVICES)}.')
    _chosen = name


def chosen_device() -> str:
    return _chosen
