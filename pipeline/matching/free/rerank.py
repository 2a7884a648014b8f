"""The classifier's scores for poses at any point and angle."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from models.arrays import Array, Pixels
from models.classifier.config import SPAN
from models.classifier.network import as_tensor
from models.classifier.views import piece_view
from models.devices import run_on_device
from pipeline.matching.cells.rerank import STAGE, classifier
from pipeline.matching.frame import Frame
from pipeline.matching.picture import PAD, Picture
from pipeline.piece import Piece
from pipeline.system.job import Job


def rerank_poses(
    pieces: Sequence[Piece], levels: Array, poses: Array, picture: Picture, frame: Frame, job: Job
) -> Array:
    """(pieces, k) logits for (pieces, k, 2, 3) maps from a piece's units to the frame's.

    The picture is turned to suit the piece, so that DINOv2 sees each piece once. Raises BackboneError without it.
    """
    network = classifier(job)
    view = network.config.view
    px = round(view / SPAN)
    flat = picture.flat(frame, px)

    @torch.no_grad()
    def scores(device: torch.device) -> Array:
        logits = []
        for done, (piece, level, own_poses) in enumerate(zip(pieces, levels, poses, strict=True)):
            job.report(STAGE, done, len(pieces))
            centre = piece.face[0] - complex(*piece.origin)
            own = piece_view(piece.crop, np.array([centre.real, centre.imag]), np.linalg.inv(level), view)
            places = np.stack([_place_view(flat, px, pose, view) for pose in own_poses])
            seen, there = network.embed(as_tensor(own[None], device), as_tensor(places, device))
            pairs = network.compare(seen.take(np.zeros((1, 1), int)), there.take(np.arange(len(places))[None]))
            logits.append(pairs.mean(0)[0, :, 0].cpu().numpy())
        return np.array(logits)

    return run_on_device(network, scores)


def _place_view(flat: Pixels, px: int, pose: Array, view: int) -> Pixels:
    steps = pose[:, :2] * px * SPAN / view
    shift = (pose[:, 2] + PAD) * px - 0.5 - steps.sum(axis=1) * (view - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        flat, np.column_stack([steps, shift]), (view, view), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
