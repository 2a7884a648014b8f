"""Compares a piece with a cell in fine detail, which DINOv2's patches are too coarse to hold.

Faint mottling, specks and printed cut lines are all that tells one plain piece from the next.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.classifier.camera import soften

STRIDE = 4  # pixels of a view between two descriptors
MAX_SHIFT = 4  # strides that a piece slides each way: 0.3 of a cell as shipped
SHIFTS = 2 * MAX_SHIFT + 1  # along one axis
CONTRAST_BLURS = (1.0, 3.0)  # strides, over which contrast is evened out
LEAST_CONTRAST = 0.006  # of the full range: anything fainter stays faint
LOGIT_SCALE = 30  # turns a cosine into a logit
OPPONENT = ((0.3, 0.55, 0.15), (0.6, -0.6, 0), (0.3, 0.3, -0.6))  # RGB -> lightness, red-green and yellow-blue


class Detail(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *_stage(4 * len(CONTRAST_BLURS) + 1, width // 2, 4, 2),
            *_stage(width // 2, width, 4, 2),
            *_stage(width, width, 3, 1),
            nn.Conv2d(width, width, 3, padding=1),
        )
        self.shift_prior = nn.Parameter(torch.zeros(SHIFTS**2))
        self.gain = nn.Parameter(torch.zeros(()))

    def describe(self, views: Tensor) -> Tensor:
        """(views, 4, S, S) -> (views, width, S / STRIDE, S / STRIDE), of unit length."""
        with torch.autocast(views.device.type, enabled=False):  # half precision would drown faint detail
            contrast = local_contrast(views)
        return F.normalize(self.layers(contrast.contiguous(memory_format=torch.channels_last)).float(), dim=1)

    def forward(self, piece: Tensor, mask: Tensor, cells: Tensor) -> Tensor:
        """(B, T, D, H, H), its (B, T, 1, H, H) mask and (B, C, D, H, H) -> (B, C, T), at the best shift."""
        weights = mask / mask.sum((-2, -1), keepdim=True).clamp(min=1e-3)
        cosines = slid_products(piece * weights, cells).flatten(-2)
        return (LOGIT_SCALE * self.gain.exp() * cosines + self.shift_prior).logsumexp(-1)


def local_contrast(views: Tensor) -> Tensor:
    """How each pixel differs from its surroundings, over how much they all do. Cameras barely change that."""
    alpha = views[:, 3:]
    colours = torch.einsum("oc,vchw->vohw", views.new_tensor(OPPONENT), views[:, :3])
    # The cut edge is worn and shaded, so only the inside sets the level.
    inside = (5 * soften(alpha, views.new_tensor(2.0)) - 4).clamp(min=0) * alpha

    def mean_about(values: Tensor, blur: float) -> Tensor:
        sums = soften(F.avg_pool2d(torch.cat([values * inside, inside], 1), STRIDE), views.new_tensor(blur))
        return sums[:, :-1] / (sums[:, -1:] + 1e-6)

    def enlarged(values: Tensor) -> Tensor:
        return F.interpolate(values, views.shape[-2:], mode="bilinear")

    planes = [alpha]
    for blur in CONTRAST_BLURS:
        differences = colours - enlarged(mean_about(colours, blur))
        spread = enlarged((mean_about(differences.square().sum(1, keepdim=True), 2 * blur) + LEAST_CONTRAST**2).sqrt())
        planes += [(differences / spread).clamp(-4, 4) * alpha, (spread / (spread + 0.03)) * alpha]
    return torch.cat(planes, 1)


def slid_products(piece: Tensor, cells: Tensor) -> Tensor:
    """(B, C, T, down, across): the sum of products with the piece moved by up to MAX_SHIFT each way.

    A grouped convolution gives the same, several times more slowly on a CPU.
    """
    side = piece.shape[-1]
    lowered = F.pad(piece, (0, 0, MAX_SHIFT, MAX_SHIFT)).unfold(-2, side, 1).flip(-3)
    columns = torch.einsum("btdsxy,bcdyz->bctsxz", lowered, cells).float()
    steps = range(-MAX_SHIFT, MAX_SHIFT + 1)
    return torch.stack([columns.diagonal(step, -2, -1).sum(-1) for step in steps], -1)


def _stage(inputs: int, outputs: int, kernel: int, stride: int) -> tuple[nn.Module, ...]:
    return nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
