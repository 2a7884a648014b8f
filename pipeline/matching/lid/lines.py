"""The long straight edges in a photo, and what lies along each."""

from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.matching.settings import MATCHING

ANGLES = 360  # steps of the Hough transform over half a turn


class Lines(NamedTuple):
    """A line holds the points `p` with `normal @ p == offset`, measured from the image's centre.

    The last four are the image's border. The profiles are running sums along each line, a pixel to a step.
    """

    normals: Array  # (lines, 2)
    offsets: Array  # (lines,)
    edge: Array  # (lines, steps): there is an edge along the line
    texture: Array  # (lines, 2, steps): the colour changes beside it, behind the normal and ahead of it

    @property
    def directions(self) -> Array:
        return self.normals @ np.array([[0, 1], [-1, 0]])


def find_lines(pixels: Pixels) -> Lines:
    height, width = pixels.shape[:2]
    lab = cv2.cvtColor(cv2.GaussianBlur(pixels, (0, 0), 0.9), cv2.COLOR_RGB2Lab)
    gradient = _colour_gradient(lab)
    normals, offsets = _strongest(gradient)
    normals = np.vstack([normals, [(1, 0), (1, 0), (0, 1), (0, 1)]])
    offsets = np.append(offsets, np.array([-width, width, -height, height]) / 2)
    edge, texture = _profiles(lab, gradient, normals, offsets)
    edge[-4:] = MATCHING.border_edge_weight
    return Lines(normals, offsets, edge.cumsum(-1), texture.cumsum(-1))


def _colour_gradient(lab: Pixels) -> Array:
    """(height, width, 2) int16, from whichever channel changes most. Chroma counts double: its range is small."""
    both = np.stack([cv2.Sobel(lab, cv2.CV_16S, dx, 1 - dx) * np.array([1, 2, 2], np.int16) for dx in (1, 0)], -1)
    channel = (np.abs(both[..., 0]) + np.abs(both[..., 1])).argmax(-1)
    return np.take_along_axis(both, channel[..., None, None], 2)[:, :, 0]


def _strongest(gradient: Array) -> tuple[Array, Array]:
    """Normals and offsets. An edge pixel votes only near its own direction, and only for one line."""
    height, width = gradient.shape[:2]
    ys, xs = np.nonzero(cv2.Canny(gradient[..., 0].copy(), gradient[..., 1].copy(), 8, 20, L2gradient=True))
    points = np.column_stack([xs - (width - 1) / 2, ys - (height - 1) / 2])
    reach = int(np.hypot(width, height) / 2) + 2
    dx, dy = gradient[ys, xs].T.astype(float)
    own = np.round(np.arctan2(dy, dx) * ANGLES / np.pi).astype(int)
    angles = (own[:, None] + np.arange(-MATCHING.hough_spread, MATCHING.hough_spread + 1)) % ANGLES
    turns = np.arange(ANGLES) * np.pi / ANGLES
    normals = np.column_stack([np.cos(turns), np.sin(turns)])
    offsets = points[:, :1] * normals[angles, 0] + points[:, 1:] * normals[angles, 1]
    bins = angles * reach + ((offsets + reach) / 2).astype(int)
    votes = np.bincount(bins.ravel(), minlength=ANGLES * reach).astype(np.float32)
    free = np.ones(len(points), bool)
    lines: list[tuple[float, ...]] = []
    while len(lines) < MATCHING.most_lines and votes.max() > min(width, height) / 25:
        angle, place = divmod(peak := int(votes.argmax()), reach)
        aligned = np.flatnonzero(
            free & ((own - angle + 2 * MATCHING.hough_spread) % ANGLES <= 4 * MATCHING.hough_spread)
        )
        normal = normals[angle]
        offset = 2 * place + 1.0 - reach
        for _ in range(3):
            near = aligned[np.abs(points[aligned] @ normal - offset) < 2]
            if len(near) > 1:
                fitted = cv2.fitLine(points[near].astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01)
                along_x, along_y, *through = fitted[:, 0]
                normal = np.array([along_y, -along_x])
                offset = float(normal @ through)
        lines.append((*normal, offset))
        np.subtract.at(votes, bins[near].ravel(), 1)
        free[near] = False
        votes[peak] = 0
    table = np.reshape(lines, (-1, 3))
    return table[:, :2], table[:, 2]


def _profiles(lab: Pixels, gradient: Array, normals: Array, offsets: Array) -> tuple[Array, Array]:
    height, width = lab.shape[:2]
    reach = int(np.hypot(width, height) / 2) + 2
    along = np.arange(-reach, reach + 1)[:, None] * (normals @ np.array([[0, 1], [-1, 0]]))[:, None]

    def beside(image: Array, distance: float) -> Array:
        places = along + (normals * (offsets + distance)[:, None])[:, None] + ((width - 1) / 2, (height - 1) / 2)
        return cv2.remap(image, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    edges = []
    for distance in (-1.5, 0, 1.5):
        slope = beside(gradient, distance).astype(np.float32)
        across = np.abs((slope * normals[:, None]).sum(-1))
        square_on = across / (np.linalg.norm(slope, axis=-1) + 1e-6)
        edges.append(across / (across + 12) * np.clip((square_on - 0.8) / 0.15, 0, 1))
    smooth = cv2.GaussianBlur(lab, (0, 0), MATCHING.line_blur_px).astype(np.float32)
    strips = np.stack([beside(smooth, side * MATCHING.line_strip_px) for side in (-1, 1)], 1)
    change = np.linalg.norm(
        np.roll(strips, MATCHING.line_strip_px, 2) - np.roll(strips, -MATCHING.line_strip_px, 2), axis=-1
    )
    return np.max(edges, axis=0), change / (change + 8)
