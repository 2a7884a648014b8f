"""Fine-tuning that stays small on disk: a low-rank update (LoRA) to each linear layer of the backbone."""

import torch
from torch import Tensor, nn


class Update(nn.Module):
    """Adds itself to its layer's output until it is merged."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        self.hook = layer.register_forward_hook(self._add)

    def _add(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + inputs[0] @ self.down.T @ self.up.T


def updates_for(backbone: nn.Module, rank: int) -> nn.ModuleDict:
    return nn.ModuleDict({name: Update(layer, rank) for name, layer in _linear_layers(backbone).items()})


@torch.no_grad()
def merge(updates: nn.ModuleDict, backbone: nn.Module) -> None:
    """Move the updates into the backbone's own weights, where they cost no time."""
    for name, layer in _linear_layers(backbone).items():
        update = updates.pop(name)
        assert isinstance(update, Update)
        layer.weight += update.up @ update.down
        update.hook.remove()


def _linear_layers(backbone: nn.Module) -> dict[str, nn.Linear]:
    return {name.replace(".", "/"): each for name, each in backbone.named_modules() if isinstance(each, nn.Linear)}
