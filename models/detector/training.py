"""Training the detector on rendered scenes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from models.arrays import Array, Pixels, Points
from models.card import Card
from models.detector.boxes import box_round
from models.detector.network import MAP_STRIDE, PIECE_PX, DetectorNet
from models.detector.yolo import new_loss
from models.replay import Sample, recoloured, reflected
from models.scene_training import Task, train_on_scenes
from models.scenes import Stock, random_scene
from models.scenes.artwork import excerpt
from models.scenes.chance import log_uniform
from models.scenes.loose import MOST_PIECES
from models.scenes.real import RealPhoto
from models.training import Budget

SIDE = 224
# Ranges of a piece's side in pixels, and the share of scenes in each. The size is learnt from all, the boxes from some.
PIECE_SIZES = {(5.5, 14): 0.06, (14, 28): 0.08, (28, 56): 0.58, (56, 130): 0.17, (130, 500): 0.11}
BOXED_PX = (17, 100)
TOO_LARGE_PX = 120  # from here a piece must get no box, or the shapes in its print get one each
STEEPEST = 72  # degrees: well past what is read, so that the slant can be named as the cause
BARE_PICTURES = 0.09  # share of the scenes
EMPTY_TABLES = 0.05  # likewise
CLOSE_UPS = 0.13  # likewise
LEAST_IN_FRAME = 0.6  # of a piece, for it to get a box
LEAST_UNCOVERED = 0.72  # likewise
MOSAICS = (1, 2, 4, 4)  # scenes along one side
KIND_WEIGHTS = (1, 1.2, 1.8, 1.2)  # of each `Card`: faint seams are easily given up on
CENTRE_SIGMA = 0.17  # piece sides
CARD_WEIGHT = 6  # this and the next three are in the loss, beside YOLO's
SIZE_WEIGHT = 2
CENTRE_WEIGHT = 14
SLANT_WEIGHT = 5


def train(
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    *,
    grounds: Sequence[Pixels] = (),
    real: Sequence[RealPhoto] = (),
    start: Path | None = None,
    encoder: Path | None = None,
    bfloat16: bool = False,
    rate: float = 2e-3,
    blend: float = 0,
) -> None:
    network = DetectorNet()
    box_loss = cache(lambda: new_loss(network.boxes))  # it takes the device that the network has by then
    task = Task("detector", network, sample, lambda parts: _loss(network, box_loss(), parts, bfloat16), 16, rate)
    train_on_scenes(task, Stock(pictures, grounds, real), out, budget, start, encoder, blend)


def sample(stock: Stock, rng: Generator) -> list[Sample]:
    """An image, each point's shares of each `Card`, its centres, the pieces' octave and slant, and each box's ends."""
    ends = np.zeros((MOST_PIECES, 2, 2), np.float32)
    map_size = (SIDE // MAP_STRIDE,) * 2
    centres: list[Points] = []
    slant = np.zeros(2, np.float32)
    if rng.random() < BARE_PICTURES:
        photos = stock.textures if len(stock.textures) and rng.random() < 0.2 else stock.pictures
        photo = _bare(rng, photos)
        card = np.zeros((SIDE, SIDE), np.uint8)
        piece_px = float(PIECE_PX)
    else:
        piece_px = log_uniform(rng, *rng.choice(list(PIECE_SIZES), p=list(PIECE_SIZES.values())))
        fill = 0 if rng.random() < EMPTY_TABLES else rng.uniform(0.1, 1.7)
        size = SIDE, SIDE
        margin = np.zeros(2, int)
        if BOXED_PX[0] < piece_px < BOXED_PX[1] and rng.random() < CLOSE_UPS:  # padded, as the detector pads them
            margin = np.maximum(SIDE - piece_px * rng.uniform(1.9, 3.6, 2), 0).astype(int) // 2
            size = tuple((SIDE - 2 * margin).tolist())
        scene = random_scene(rng, stock, size, piece_px, fill=fill, steepest=STEEPEST)
        photo, card = (_with_margin(each, margin) for each in (scene.photo, scene.card))
        slant = _long_axis(scene.slant)
        centres = [centre + margin for centre in (*scene.joined, *(piece.centre for piece in scene.pieces))]
        for slot, piece in enumerate(scene.pieces[:MOST_PIECES] if BOXED_PX[0] < piece_px < BOXED_PX[1] else []):
            if scene.in_frame(piece) > LEAST_IN_FRAME and scene.uncovered(piece) > LEAST_UNCOVERED:
                ends[slot] = np.clip((box_round(piece.outline).reshape(2, 2) + margin + 0.5) / SIDE, 0, 1)
    shares = cv2.resize(255 * np.eye(len(Card), dtype=np.uint8)[card], map_size, interpolation=cv2.INTER_AREA)
    octave = np.array(np.log2(piece_px / PIECE_PX), np.float32)
    return [(photo, shares, _peaks(centres if piece_px < TOO_LARGE_PX else [], piece_px), octave, slant, ends)]


def _with_margin(image: Pixels, margin: Array) -> Pixels:
    across, down = margin.tolist()
    return cv2.copyMakeBorder(image, down, down, across, across, cv2.BORDER_REPLICATE)


def _long_axis(slant: Array) -> Array:
    """A step along it, which mirrors as a point does. Its square, as a complex number, is what the network learns."""
    (short, long), axes = np.linalg.eigh(slant)
    return (axes[:, 1] * np.log(long / short) ** 0.5).astype(np.float32)


def _peaks(centres: list[Points], piece_px: float) -> Pixels:
    along = (np.arange(SIDE // MAP_STRIDE, dtype=np.float32) + 0.5) * MAP_STRIDE - 0.5
    off = (along - np.array(centres, np.float32).reshape(-1, 2, 1)) / (CENTRE_SIGMA * piece_px)
    x, y = np.exp(-0.5 * off**2).swapaxes(0, 1)
    return np.round(255 * np.minimum(y.T @ x, 1)).astype(np.uint8)


def _bare(rng: Generator, photos: Sequence[Pixels]) -> Pixels:
    """A picture of something else: whole, so that its subject has a piece's size, or a part of it."""
    if rng.random() < 0.6:
        return excerpt(rng, photos, (SIDE, SIDE))
    side = int(log_uniform(rng, 0.4, 1) * SIDE)
    small = cv2.resize(photos[int(rng.integers(len(photos)))], (side, side), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 0, SIDE - side, 0, SIDE - side, cv2.BORDER_REFLECT)


def _loss(network: DetectorNet, box_loss: Any, parts: list[torch.Tensor], bfloat16: bool) -> torch.Tensor:
    photos, shares, peaks, octave, axis, ends = parts
    images = photos.permute(0, 3, 1, 2) / 255
    shares = shares.permute(0, 3, 1, 2) / 255
    peaks = peaks[:, None] / 255
    if network.training:
        images = recoloured(photos, shares[:, Card.BACK].amax((1, 2)) == 0)
        points = torch.cat([ends, 0.5 + axis[:, None, None].expand(-1, 1, 2, 2)], 1)
        (images, shares, peaks), points = reflected([images, shares, peaks], points)
        ends = points[:, :-1]
        axis = points[:, -1, 0] - 0.5
    with torch.autocast(images.device.type, torch.bfloat16, enabled=bfloat16):
        found, card, octaves, centres, slants = network.read(_features_in_mosaics(network, images))
    on_card = 1 - shares[:, Card.NONE]
    slant = torch.view_as_real(torch.complex(*axis.T) ** 2)
    loss = (
        CARD_WEIGHT * functional.cross_entropy(card, shares, card.new_tensor(KIND_WEIGHTS))
        + SIZE_WEIGHT * _error_on(on_card, octaves[:, None], octave[:, None])
        + SLANT_WEIGHT * _error_on(on_card, slants, slant)
    )

    piece_px = PIECE_PX * 2**octave
    boxed = (piece_px > BOXED_PX[0]) & (piece_px < BOXED_PX[1]) | (piece_px > TOO_LARGE_PX)
    if not boxed.any():
        return loss
    weights = 1 + 2 * shares[boxed, Card.JOINED]
    loss = loss + CENTRE_WEIGHT * functional.binary_cross_entropy_with_logits(centres[boxed], peaks[boxed, 0], weights)
    found = found if network.training else found[1]
    ends = ends[boxed]
    size = (ends[:, :, 1] - ends[:, :, 0]).abs()
    image_of, slot = (size[..., 0] > 0).nonzero(as_tuple=True)
    boxes = torch.cat([ends.mean(2), size], -1)[image_of, slot]
    chosen = {"boxes": found["boxes"][boxed].float(), "scores": found["scores"][boxed].float(), "feats": found["feats"]}
    labels = {"batch_idx": image_of.float(), "cls": boxes[:, :1] * 0, "bboxes": boxes}
    return loss + (box_loss(chosen, labels)[0].sum() / len(ends) if len(boxes) else 0)


def _features_in_mosaics(network: DetectorNet, images: torch.Tensor) -> list[torch.Tensor]:
    """Every point of one scene is within sight of its border, and most points of a photo are not.

    A network that has only seen the first loses whole stretches of a patterned table.
    """
    choices = [across for across in MOSAICS if len(images) % across**2 == 0]
    across = choices[int(torch.randint(len(choices), ()))] if network.training else choices[-1]
    tiles = images.unflatten(0, (-1, across, across)).permute(0, 1, 4, 2, 5, 3)  # mosaic, row, y, column, x, channel
    mosaics = tiles.flatten(3, 4).flatten(1, 2).permute(0, 3, 1, 2)

    def by_scene(level: torch.Tensor) -> torch.Tensor:
        split = level.permute(0, 2, 3, 1).unflatten(2, (across, -1)).unflatten(1, (across, -1))
        return split.transpose(2, 3).flatten(0, 2).permute(0, 3, 1, 2)

    return [by_scene(level) for level in network.features(mosaics)]


def _error_on(card: torch.Tensor, maps: torch.Tensor, true: torch.Tensor) -> torch.Tensor:
    """Of (batch, values, side, side) maps, whose `true` values are the same all over an image, where there is card."""
    errors = functional.smooth_l1_loss(maps, true[..., None, None].expand_as(maps), reduction="none", beta=0.2).sum(1)
    return ((errors * card).sum((1, 2)) / (card.sum((1, 2)) + 50)).mean()
