"""Every four lines that could frame the picture, and how much each looks as if it does."""

import numpy as np

from models.arrays import Array
from pipeline.matching.lid.lines import Lines
from pipeline.matching.settings import MATCHING


def find_frames(lines: Lines, size: tuple[int, int]) -> tuple[Array, Array]:
    """(frames, 4, 2) corners in order around each frame, measured from the image's centre, and their scores."""
    homogeneous = np.column_stack([lines.normals, -lines.offsets])
    crossings = np.cross(homogeneous[:, None], homogeneous)
    sines = np.abs(crossings[..., 2])
    meets = crossings[..., :2] / np.where(sines > 1e-6, crossings[..., 2], 1e-6)[..., None]
    within = (np.abs(meets) < np.divide(size, 2) + MATCHING.frame_overhang * min(size)).all(-1)
    makes_corner = within & (sines > np.sin(np.radians(MATCHING.least_corner_degrees)))
    opposite = np.argwhere(np.triu(~within & (sines < np.sin(np.radians(MATCHING.most_taper_degrees))), 1))
    joins = makes_corner[opposite].all(1)[:, opposite].all(2)
    rings = opposite[np.argwhere(np.triu(joins))].transpose(0, 2, 1).reshape(-1, 4)
    corners = meets[rings, np.roll(rings, 1, axis=1)]  # side i runs from corner i to the next
    large = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min(1) > max(
        MATCHING.shortest_frame_side * min(size), MATCHING.edge_run_on_px
    )
    rings = rings[large]
    corners = corners[large]
    return corners, _scores(lines, rings, corners, size)


def _scores(lines: Lines, rings: Array, corners: Array, size: tuple[int, int]) -> Array:
    """`rings` is (frames, 4): the line of each side. The weights were fitted on rendered lids, and rounded."""
    steps = lines.edge.shape[1]
    normals = lines.normals[rings]
    ends = np.stack([corners, np.roll(corners, -1, axis=1)])
    start, stop = np.sort((ends * lines.directions[rings]).sum(-1), axis=0).astype(int) + steps // 2

    def mean(sums: Array, rows: Array, start: Array, stop: Array) -> Array:
        return (sums[rows, stop.clip(0, steps - 1)] - sums[rows, start.clip(0, steps - 1)]) / (stop - start)

    border = rings >= len(lines.offsets) - 4
    edge = mean(lines.edge, rings, start, stop)
    run_on = mean(lines.edge, rings, start - MATCHING.edge_run_on_px, start) + mean(
        lines.edge, rings, stop, stop + MATCHING.edge_run_on_px
    )
    inner = ((corners.mean(1, keepdims=True) * normals).sum(-1) > lines.offsets[rings]).astype(int)
    inside, outside = (mean(lines.texture.reshape(-1, steps), 2 * rings + s, start, stop) for s in (inner, 1 - inner))
    skew = np.abs((normals * np.roll(normals, 1, axis=1)).sum(-1))
    # A picture is textured up to its edge, and what frames it is plain.
    sides = 18 * edge + 14 * inside - np.where(border, 9, 14 * run_on + 7 * outside) - 11 * skew
    one_way, other_way = (stop - start).reshape(-1, 2, 2).mean(1).T
    too_oblong = np.maximum(np.abs(np.log(one_way / other_way)) - 0.45, 0)
    return sides.mean(1) + 5 * edge.min(1) + 2.4 * np.log(one_way * other_way / np.prod(size)) - 8 * too_oblong
