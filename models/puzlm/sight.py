"""What DINOv2's features add to PuzLM: an embedding beside each border token, and a second opinion of each seam."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.puzlm.config import CHANNELS, LAYERS, PATCHES, Config
from models.puzlm.features import STEPS_PER_DEVIATION, Describer, Features
from models.puzlm.likeness import Likeness

WIDTH = 96  # of a projected patch
CHANNEL_DROPOUT = 0.3  # the same puzzles are shown many times


class Sight(nn.Module):
    kept: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.describer = Describer()
        self.project = nn.Linear(len(LAYERS) * CHANNELS, WIDTH)
        self.patch = nn.Linear(WIDTH, config.width)
        self.piece = nn.Sequential(
            nn.Linear(PATCHES**2 * WIDTH, 2 * WIDTH), nn.GELU(), nn.Dropout(0.1), nn.Linear(2 * WIDTH, config.width)
        )
        self.gap = nn.Linear(1, config.width)
        self.likeness = Likeness(len(LAYERS) + 1)
        self.register_buffer("kept", torch.tensor(config.kept), persistent=False)

    def forward(self, features: Features, present: Tensor) -> tuple[Tensor, Tensor]:
        """(puzzles, pieces, length, width) embeddings, and (puzzles, sides, sides) scores."""
        device = present.device.type
        precision = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        shown = present[..., None, None].to(precision)
        kept = functional.dropout(
            shown.new_ones(len(shown), 1, 1, self.project.in_features), CHANNEL_DROPOUT, self.training
        )
        patches = features.patches.to(precision) * (shown * kept / STEPS_PER_DEVIATION)
        projected = self.project(patches)
        piece = self.piece(projected.flatten(2)) + self.gap(4 * features.gap[:, None, None])
        embedded = self.patch(projected.index_select(2, self.kept)) + piece[:, :, None]
        layers = [_centred(layer, shown) for layer in (*patches.chunk(len(LAYERS), 3), projected)]
        return embedded * shown, self.likeness(layers, features.gap)


def _centred(patches: Tensor, shown: Tensor) -> Tensor:
    """Without what the whole picture shares."""
    return patches - (patches.mean(2, keepdim=True) * shown).sum(1, keepdim=True) / shown.sum(1, keepdim=True)
