"""Where a network's weights lie, and how they are read and written."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from models.errors import WeightsError

Network = TypeVar("Network", bound=torch.nn.Module)


def weights_path(name: str, own_models: Path | None = None) -> Path:
    """The user's NAME.safetensors where their folder has one, else the shipped one. KIND-X lies with KIND."""
    file = f"{name}.safetensors"
    if own_models and (own_models / file).is_file():
        return own_models / file
    return Path(__file__).parent / name.partition("-")[0] / file


def save_weights(state: dict[str, torch.Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    """Write at half precision where it serves. safetensors replaces `path` only once the new file is whole."""
    halved = {key: _halved(value).detach().cpu().contiguous() for key, value in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(halved, path, metadata)


def _halved(tensor: torch.Tensor) -> torch.Tensor:
    """A batch norm's variance can be too large for it, and an infinite one silences its channel."""
    return tensor.half() if tensor.is_floating_point() and tensor.half().isfinite().all() else tensor


def read_weights(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    """The tensors, at single precision, and the metadata saved with them."""
    try:
        with safe_open(path, "pt") as file:
            # Copies, since a tensor keeps its file mapped, and Windows cannot replace such a file.
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118 - not a dict
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise WeightsError(f"{path} is not a readable weights file. Train it again, or reinstall Jigsight.") from error
    return {key: v.float() if v.is_floating_point() else v for key, v in tensors.items()}, metadata


def blend_weights(path: Path, start: Path, share: float) -> None:
    """Move fine-tuned weights a `share` of the way back to their `start`, which keeps more of what that knew."""
    own = read_weights(path)[0]
    earlier = read_weights(start)[0]
    save_weights({key: v.lerp(earlier[key], share) if v.is_floating_point() else v for key, v in own.items()}, path)


def load_described(path: Path, key: str, build: Callable[[dict[str, Any]], Network], name: str) -> Network:
    """The network called `name`, built from the settings that its file keeps under `key`, and filled."""
    state, metadata = read_weights(path)
    try:
        network = build(json.loads(metadata[key]))
    except (KeyError, TypeError, ValueError) as error:
        raise WeightsError(f"{path} does not hold {name}. Train it again with `jigsight train`.") from error
    fill(network, state, path)
    return network.eval()


def fill(network: torch.nn.Module, state: dict[str, torch.Tensor], path: Path) -> None:
    """Put `state`, read from `path`, into the network."""
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise WeightsError(f"{path} holds weights of another network. Train it again with `jigsight train`.") from error
