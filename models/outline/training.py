"""Training the outline network on rendered scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from models.arrays import Array, Pixels
from models.detector.boxes import box_round
from models.outline.network import FACE_DOWN, FACE_UP, NO_PIECE, SIDE, OutlineNet, view_of
from models.replay import Sample, recoloured, reflected
from models.scene_training import Task, train_on_scenes
from models.scenes import Scene, Stock, TruePiece, random_scene
from models.scenes.chance import log_uniform
from models.scenes.real import RealPhoto
from models.training import Budget

CORNER_SIGMA = 2.5  # pixels
LEAST_IN_FRAME = 0.8  # of a piece
LEAST_UNCOVERED = 0.72  # likewise
BURIED = 0.55  # a piece with less than this uncovered is no piece to read
MOST_PIECES = 6  # from one scene, or the network learns scenes by heart
MOST_DECOYS = 2  # likewise
MISPLACED = 0.4  # intersection over union below which a box is not round a piece
FACE_WEIGHT = 4
CORNER_WEIGHT = 15
VERDICT_WEIGHT = 0.4
OUT_OF_SIGHT = np.full((4, 2), -1)  # the corners of a piece that has not got four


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
    rate: float = 3e-3,
    blend: float = 0,
) -> None:
    network = OutlineNet()
    task = Task("outline", network, sample, partial(_loss, network, bfloat16), 20, rate)
    train_on_scenes(task, Stock(pictures, grounds, real), out, budget, start, encoder, blend)


def sample(stock: Stock, rng: Generator) -> list[Sample]:
    """Views of one scene, each with its face from 0 to 255, its corners from 0 to 1, and its verdict."""
    piece_px = SIDE * (log_uniform(rng, 0.16, 0.5) if rng.random() < 0.3 else rng.uniform(0.5, 0.72))
    side = int(max(piece_px * rng.uniform(2.8, 3.6), min(5 * piece_px, 1.4 * SIDE)))
    scene = random_scene(rng, stock, (side, side), piece_px, fill=rng.uniform(0.7, 1.7))

    def loosely(outline: Array) -> Array:
        return np.clip(box_round(outline), 0, side) + rng.normal(0, piece_px * rng.choice([0.025, 0.07]), 4)

    whole = [piece for piece in scene.pieces if scene.in_frame(piece) > LEAST_IN_FRAME]
    clear = [piece for piece in whole if scene.uncovered(piece) > LEAST_UNCOVERED]
    samples = [_piece(scene, clear[i], loosely(clear[i].outline)) for i in rng.permutation(len(clear))[:MOST_PIECES]]
    decoys = [*scene.decoys, *(piece.outline for piece in whole if scene.uncovered(piece) < BURIED)]
    boxes = [loosely(decoys[index]) for index in rng.permutation(len(decoys))]
    boxes = [box for box in boxes if 0.6 < min(box[2:] - box[:2]) / piece_px < 3.8][:MOST_DECOYS]
    if rng.random() < 0.2:  # anywhere
        boxes.append(
            np.tile(rng.uniform(0.2, 0.8, 2) * side, 2) + np.repeat([-1, 1], 2) * rng.uniform(0.3, 1) * piece_px
        )
    if clear and rng.random() < 0.5:
        boxes.append(_part_of(rng, clear[0], piece_px))
    if rng.random() < 0.5:
        boxes += _gaps(rng, scene, piece_px)[:1]
    true_boxes = [box_round(piece.outline) for piece in scene.pieces if scene.uncovered(piece) > BURIED]
    samples += [_no_piece(scene.photo, box) for box in boxes if all(_overlap(box, b) < MISPLACED for b in true_boxes)]
    if rng.random() < 0.3:  # the subject of an ordinary photo
        picture = stock.pictures[int(rng.integers(len(stock.pictures)))]
        reach = min(picture.shape[:2]) * log_uniform(rng, 0.03, 0.5)
        middle = np.clip(rng.normal(0.5, 0.15, 2), 0, 1) * picture.shape[1::-1]
        samples.append(_no_piece(picture, np.concatenate([middle - reach, middle + reach])))
    return samples


def _part_of(rng: Generator, piece: TruePiece, piece_px: float) -> Array:
    """A box round a tab, a shoulder or a shape in the print, as when a close-up is taken for a table."""
    edge = piece.outline[rng.integers(len(piece.outline))]
    reach = rng.uniform(0.2, 0.42, 2) * piece_px
    middle = piece.centre + (edge - piece.centre) * rng.uniform(0.3, 0.8)
    return np.concatenate([middle - reach, middle + reach])


def _gaps(rng: Generator, scene: Scene, piece_px: float) -> list[Array]:
    """Boxes round patches of table that pieces shut in."""
    brush = np.ones((max(2, int(0.14 * piece_px)),) * 2, np.uint8)
    bare = cv2.morphologyEx((scene.top == 0).astype(np.uint8), cv2.MORPH_OPEN, brush)
    boxes = [np.array([x, y, x + w, y + h], float) for x, y, w, h, _ in cv2.connectedComponentsWithStats(bare)[2][1:]]
    inside = [box for box in boxes if box.min() > 0 and box.max() < len(bare)]
    return [box for box in rng.permutation(inside) if 0.6 < max(box[2:] - box[:2]) / piece_px < 2.2]


def _piece(scene: Scene, piece: TruePiece, box: Array) -> Sample:
    view, to_view = view_of(scene.photo, box)
    face = cv2.warpAffine(piece.face, np.column_stack([to_view[:, :2], to_view @ (*piece.origin, 1)]), (SIDE, SIDE))
    corners = (piece.corners @ to_view[:, :2].T + to_view[:, 2] + 0.5) / SIDE if len(piece.corners) else OUT_OF_SIGHT
    verdict = FACE_DOWN if piece.face_down else FACE_UP
    return view, np.round(face * 255).astype(np.uint8), corners.astype(np.float32), np.array(verdict)


def _no_piece(photo: Pixels, box: Array) -> Sample:
    return view_of(photo, box)[0], np.zeros((SIDE, SIDE), np.uint8), np.zeros((4, 2), np.float32), np.array(NO_PIECE)


def _overlap(box: Array, other: Array) -> float:
    shared = np.prod(np.maximum(np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2]), 0))
    return float(shared / (np.prod(box[2:] - box[:2]) + np.prod(other[2:] - other[:2]) - shared))


def _loss(network: OutlineNet, bfloat16: bool, parts: list[torch.Tensor]) -> torch.Tensor:
    views, faces, corners, verdicts = parts
    images = views.permute(0, 3, 1, 2) / 255
    faces = faces[:, None] / 255
    if network.training:
        (images, faces), corners = reflected([recoloured(views, verdicts != FACE_DOWN), faces], corners)
    with torch.autocast(images.device.type, torch.bfloat16, enabled=bfloat16):
        levels = network.encode(images)
        pieces = verdicts != NO_PIECE
        loss = VERDICT_WEIGHT * functional.cross_entropy(network.judge(levels), verdicts)
        if not pieces.any():
            return loss
        chosen = [level.permute(0, 2, 3, 1)[pieces].permute(0, 3, 1, 2) for level in levels]  # still channels last
        face, heat = network.draw(chosen).unbind(1)
    return loss + FACE_WEIGHT * _face_loss(face, faces[pieces, 0]) + CORNER_WEIGHT * _corner_loss(heat, corners[pieces])


def _face_loss(logits: torch.Tensor, face: torch.Tensor) -> torch.Tensor:
    """Seams are matched on the last pixel of the outline, so the edge counts most."""
    near_edge = (functional.avg_pool2d(face, 5, 1, 2) - 0.5).abs() < 0.48
    return functional.binary_cross_entropy_with_logits(logits, face, 1 + 4 * near_edge)


def _corner_loss(logits: torch.Tensor, corners: torch.Tensor) -> torch.Tensor:
    along = torch.arange(SIDE, device=logits.device) + 0.5
    x, y = torch.exp(-((along - SIDE * corners[..., None]) ** 2) / (2 * CORNER_SIGMA**2)).unbind(2)
    heat = (y[..., :, None] * x[..., None, :]).amax(1)
    return functional.binary_cross_entropy_with_logits(logits, heat)
