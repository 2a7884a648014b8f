"""Every four lines that could frame the picture, and how much each looks as if it does."""

import numpy as np

from models.arrays import Array
from pipeline.lid_lines import Lines

SHORTEST = 0.12  # side, as a share of the image's shorter one
OVERHANG = 0.04  # how far a corner may lie outside the image, in the same measure
RUN_ON = 25  # pixels past a corner in which an edge that goes on speaks against that corner


def find_frames(lines: Lines, size: tuple[int, int]) -> tuple[Array, Array]:
    """(frames, 4, 2) corners in order around each frame, measured from the image's centre, and their scores."""
    homogeneous = np.column_stack([lines.normals, -lines.offsets])
    crossings = np.cross(homogeneous[:, None], homogeneous)
    sines = np.abs(crossings[..., 2])
    meets = crossings[..., :2] / np.where(sines > 1e-6, crossings[..., 2], 1e-6)[..., None]
    within = (np.abs(meets) < np.divide(size, 2) + OVERHANG * min(size)).all(-1)
    makes_corner = within & (sines > np.sin(np.radians(50)))
    opposite = np.argwhere(np.triu(~within & (sines < np.sin(np.radians(40))), 1))
    joins = makes_corner[opposite].all(1)[:, opposite].all(2)
    rings = opposite[np.argwhere(np.triu(joins))].transpose(0, 2, 1).reshape(-1, 4)
    corners = meets[rings, np.roll(rings, 1, axis=1)]  # side i runs from corner i to the next
    roomy = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min(1) > SHORTEST * min(size)
    rings, corners = rings[roomy], corners[roomy]
    return corners, _features(lines, rings, corners, size) @ WEIGHTS


def _features(lines: Lines, rings: Array, corners: Array, size: tuple[int, int]) -> Array:
    ends = np.stack([corners, np.roll(corners, -1, axis=1)], -2)
    steps = lines.edge.shape[1]
    start, stop = (
        np.moveaxis(np.sort(np.einsum("fsed,fsd->fse", ends, lines.directions[rings])).astype(int), -1, 0) + steps // 2
    )

    def mean(sums: Array, rows: Array, start: Array, stop: Array) -> Array:
        return (sums[rows, stop.clip(0, steps - 1)] - sums[rows, start.clip(0, steps - 1)]) / (stop - start)

    border = rings >= len(lines.offsets) - 4
    edge = mean(lines.edge, rings, start, stop)
    run_on = mean(lines.edge, rings, start - RUN_ON, start) + mean(lines.edge, rings, stop, stop + RUN_ON)
    inner = (np.einsum("fd,fsd->fs", corners.mean(1), lines.normals[rings]) > lines.offsets[rings]).astype(int)
    inside, outside = (mean(lines.busy.reshape(-1, steps), 2 * rings + s, start, stop) for s in (inner, 1 - inner))
    first, second = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    area = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / (2 * size[0] * size[1])
    length = stop - start
    skew = np.abs((lines.normals[rings] * lines.normals[np.roll(rings, 1, axis=1)]).sum(-1)).mean(1)
    oblong = np.abs(np.log((length[:, 0] + length[:, 2]) / (length[:, 1] + length[:, 3])))
    return np.column_stack(
        [
            edge.mean(1),
            edge.min(1),
            (run_on * ~border).mean(1),
            inside.mean(1),
            (outside * ~border).mean(1),
            border.mean(1),
            np.log(area),
            skew,
            np.maximum(oblong - 0.45, 0),
        ]
    )


WEIGHTS = np.array([10, 4, -4, 6, -6, -2, 1, -4, -3.0])
