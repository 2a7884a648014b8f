"""Pieces that are only the reflections of others, in a screen, a window or a glossy wall beside the table.

One by one they look like pieces, so the networks cannot tell. But each is the fainter mirror image of another.
"""

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.core.lattice import warped
from pipeline.finding.outlines import Traced
from pipeline.finding.settings import FINDING

RINGS = np.linspace(0.25, 1.5, 6)  # deviations of a piece's area from its middle, at which its print is read
SPOKES = 48
VIEW_PX = 24  # along a piece, where that is done


def without_reflections(pieces: list[Traced], photo: Pixels) -> list[Traced]:
    if not 2 * FINDING.fewest_reflections <= len(pieces) <= FINDING.most_reflected:
        return pieces
    middles, prints = map(np.array, zip(*(_print_of(piece, photo) for piece in pieces), strict=True))
    contrasts = prints.std(axis=(1, 2))
    likeness = _mirrored_likeness(prints)
    if_fainter = likeness * (contrasts[:, None] < FINDING.mirror_contrast * contrasts)
    faint = np.flatnonzero(if_fainter.max(axis=1) > FINDING.mirror_correlation)
    slack = FINDING.mirror_slack * np.median([piece.area for piece in pieces]) ** 0.5
    if (mirror := _mirror(middles[faint], middles[if_fainter[faint].argmax(axis=1)], slack)) is None:
        return pieces
    # Those too faint to be known by their print still lie where the mirror puts them.
    ends = warped(mirror, middles)
    misses = np.linalg.norm(ends[:, None] - middles, axis=2)
    inwards = (ends - middles)[faint].mean(axis=0)
    reflections = np.flatnonzero((misses.min(axis=1) < slack) & ((ends - middles) @ inwards > 0))
    # Pieces in tidy rows also lie where a mirror would put them, but do not look alike.
    if (
        not len(reflections)
        or np.median(if_fainter[reflections, misses[reflections].argmin(axis=1)]) < FINDING.mirror_correlation
    ):
        return pieces
    return [piece for index, piece in enumerate(pieces) if index not in reflections]


def _print_of(piece: Traced, photo: Pixels) -> tuple[Points, Array]:
    """Its middle, and its (RINGS, SPOKES) brightness. The rings are those of its own spread, so a slant is undone."""
    moments = cv2.moments(piece.outline.astype(np.float32))
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    angles = np.linspace(0, 2 * np.pi, SPOKES, endpoint=False)
    points = RINGS[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)]) @ np.linalg.cholesky(spread).T
    x, y, width, height = cv2.boundingRect(piece.outline.clip(0).astype(np.float32))
    stride = max(1, width // (4 * VIEW_PX))
    crop = np.ascontiguousarray(photo[y : y + height : stride, x : x + width : stride])
    view = cv2.resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (VIEW_PX, VIEW_PX), interpolation=cv2.INTER_AREA)
    in_view = ((points + middle - (x, y)) / (width, height) * VIEW_PX - 0.5).astype(np.float32)
    return middle, cv2.remap(view.astype(np.float32), in_view, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _mirrored_likeness(prints: Array) -> Array:
    """(pieces, pieces): the best correlation of one with the other's mirror image, at any turn."""
    centred = prints - prints.mean(axis=(1, 2), keepdims=True)
    waves = np.fft.rfft(centred / (np.linalg.norm(centred, axis=(1, 2), keepdims=True) + 1e-6)).transpose(2, 0, 1)
    return np.fft.irfft(waves @ waves.transpose(0, 2, 1), axis=0).max(axis=0)  # a convolution mirrors one of the two


def _mirror(reflections: Points, originals: Points, slack: float) -> Array | None:
    """(3, 3): a warp that swaps most of these pairs. None if there is none, as with likenesses by chance."""
    if len(reflections) < FINDING.fewest_reflections:
        return None
    there = np.vstack([reflections, originals])
    back = np.vstack([originals, reflections])
    warp, agreed = cv2.findHomography(there, back, cv2.RANSAC, slack / 2)
    return warp if warp is not None and agreed.sum() >= max(2 * FINDING.fewest_reflections, len(there) / 2) else None
