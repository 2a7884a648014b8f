"""From the patch tokens of a piece and of a cell to the score that they show the same thing.

Shapes: B pieces, T turns of each, C candidate cells for each, N patches, D channels. `cover` is (B, T, N),
the share of each patch that the piece covers.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.classifier.config import Config

MAX_SHIFT = 2  # half patches that the guided head slides a piece each way: a quarter of a cell as shipped
SHIFTS = (2 * MAX_SHIFT + 1) ** 2
LOGIT_SCALE = 20  # turns a cosine into a logit
ANCHOR_LOGIT_SCALE = 60  # unprojected tokens differ less


class Head(nn.Module):
    """The head as published: shared projection, cross-attention, residual and norm, attention pooling, scoring."""

    def __init__(self, config: Config, channels: int) -> None:
        super().__init__()
        width = config.width
        self.patch_proj = nn.Sequential(nn.Linear(channels, config.hidden), nn.GELU(), nn.Linear(config.hidden, width))
        # Dropout on the attention weights would cost the small head more time than it has to overfit.
        self.attention = nn.MultiheadAttention(width, config.heads, 0 if config.guided else 0.1, batch_first=True)
        self.attention_norm = nn.LayerNorm(width)
        self.pool = nn.Linear(width, 1)
        self.crop_head = nn.Sequential(
            *(nn.Linear(width, 512), nn.GELU(), nn.Dropout(0.2)),
            *(nn.Linear(512, 256), nn.GELU(), nn.Dropout(0.2)),
            nn.Linear(256, 1),
        )

    def project(self, tokens: Tensor) -> Tensor:
        """(views, N, channels) -> (views, N, D). Done once for a view, however many pairs it is part of."""
        return F.normalize(self.patch_proj(tokens), dim=-1)

    def forward(self, piece: Tensor, cover: Tensor, cells: Tensor) -> Tensor:
        """(B, T, N, D) and (B, C, N, D) -> (B, C, T)."""
        tokens = self.attention_norm(piece[:, None] + self.attend(piece, cells))
        return self.crop_head((self.pool(tokens).softmax(-2) * tokens).sum(-2))[..., 0]

    def attend(self, piece: Tensor, cells: Tensor) -> Tensor:
        """(B, C, T, N, D): what each patch of the piece finds in each cell."""
        batch, turns, patches, width = piece.shape
        count = cells.shape[1]
        queries = piece[:, None].expand(-1, count, -1, -1, -1).reshape(batch * count, turns * patches, width)
        keys = cells.flatten(0, 1)
        found = self.attention(queries, keys, keys, need_weights=False)[0]
        return found.reshape(batch, count, turns, patches, width)


class GuidedHead(Head):
    """The published head, told what it would otherwise need far more data to learn.

    Tokens know their place and how much of them is piece; a piece's token is multiplied with what it finds;
    and the score is added to the patch cosine, taken at the best of a few shifts.
    """

    def __init__(self, config: Config, channels: int, side: int) -> None:
        super().__init__(config, channels)
        width = config.width
        self.standardise = nn.BatchNorm1d(channels, affine=False)
        self.places = nn.Parameter(_fourier_features(side, width))
        self.compare = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width))
        self.read_shifts = nn.Linear(SHIFTS, width)
        self.shift_prior = nn.Parameter(torch.zeros(SHIFTS))
        self.cosine_gain = nn.Parameter(torch.zeros(()))
        with torch.no_grad():  # attention starts by looking at like patches nearby
            self.attention.in_proj_weight.copy_(torch.eye(width).repeat(3, 1))
            self.attention.out_proj.weight.copy_(torch.eye(width))

    def project(self, tokens: Tensor) -> Tensor:
        return super().project(self.standardise(tokens.flatten(0, 1)).view_as(tokens))

    def forward(self, piece: Tensor, cover: Tensor, cells: Tensor) -> Tensor:
        shifts = shifted_cosines(piece, cover, cells).float()
        scale = math.sqrt(piece.shape[-1])
        piece = scale * piece + self.places
        cells = scale * cells + self.places
        found = self.attend(piece, cells)
        own = piece.to(found.dtype)[:, None].expand_as(found)
        tokens = self.attention_norm(own + found + self.compare(torch.cat([own, found, own * found], -1)))
        weights = (self.pool(tokens) + (cover + 1e-3).log()[:, None, :, :, None]).softmax(-2)
        pooled = (weights * tokens).sum(-2) + self.read_shifts(4 * shifts)
        cosine = (LOGIT_SCALE * self.cosine_gain.exp() * shifts + self.shift_prior).logsumexp(-1)
        return cosine + self.crop_head(pooled)[..., 0]


class AnchoredHead(GuidedHead):
    """The guided head, learning only what the cosine of its deepest layer's own tokens gets wrong.

    That cosine knows real photos, which a head trained on rendered pieces has never met.
    """

    def __init__(self, config: Config, channels: int, side: int) -> None:
        super().__init__(config, channels, side)
        self.parts = [config.width, channels // len(config.layers)]
        self.channel_gains = nn.Parameter(torch.zeros(self.parts[1]))
        self.anchor_gain = nn.Parameter(torch.zeros(()))

    def project(self, tokens: Tensor) -> Tensor:
        deepest = F.normalize(tokens[..., -self.parts[1] :] * self.channel_gains.exp(), dim=-1)
        return torch.cat([super().project(tokens), deepest], -1)

    def forward(self, piece: Tensor, cover: Tensor, cells: Tensor) -> Tensor:
        piece, deep_piece = piece.split(self.parts, -1)
        cells, deep_cells = cells.split(self.parts, -1)
        cosine = torch.einsum("btnd,bcnd->bct", _under_piece(deep_piece, cover), deep_cells).float()
        return ANCHOR_LOGIT_SCALE * self.anchor_gain.exp() * cosine + super().forward(piece, cover, cells)


def build_head(config: Config, channels: int, side: int) -> Head:
    if not config.guided:
        return Head(config, channels)
    return (AnchoredHead if config.anchored else GuidedHead)(config, channels, side)


def shifted_cosines(piece: Tensor, cover: Tensor, cells: Tensor) -> Tensor:
    """(B, C, T, SHIFTS): the mean cosine under the piece, slid over the cell in half patches.

    Each quarter of a token's channels stands for a quarter of its patch.
    """
    side = math.isqrt(piece.shape[-2])

    def upsample(tokens: Tensor) -> Tensor:
        return F.pixel_shuffle(tokens.flatten(0, 1).mT.unflatten(-1, (side, side)), 2).unflatten(0, tokens.shape[:2])

    weighted = upsample(_under_piece(piece, cover))
    slid = F.pad(upsample(cells), [MAX_SHIFT] * 4).unfold(-2, 2 * side, 1).unfold(-2, 2 * side, 1)
    return torch.einsum("btdhw,bcdyxhw->bctyx", weighted, slid).flatten(-2)


def _under_piece(piece: Tensor, cover: Tensor) -> Tensor:
    """The tokens, weighted so that a sum over them is a mean over the piece."""
    return piece * (cover / cover.sum(-1, keepdim=True).clamp(min=1e-3))[..., None]


def _fourier_features(side: int, width: int) -> Tensor:
    """(side * side, width) codes that are alike for patches near each other."""
    places = torch.cartesian_prod(torch.arange(side), torch.arange(side)).float()
    phases = places @ (0.6 * torch.randn(2, width // 2))
    return 1.5 * torch.stack([phases.sin(), phases.cos()], -1).flatten(1)
