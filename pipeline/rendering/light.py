"""Evening out the light, from how the colours jump across the seams."""

from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Points
from pipeline import lazy
from pipeline.core.free_layout import FreeLayout
from pipeline.geometry.rim import colours_at, rim_places
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle

INSET = 0.055  # of a piece's size: clear of the table's colour and of the glint on a cut edge
DARK = 20.0  # added to every level, so that noise in black is no large ratio
BRIGHT = 140.0  # the level from which a seam has its full say
STRETCHES = 4  # of each side, which are levelled apart
LARGEST_JUMP = 0.28  # in log levels; one much larger is the picture's own, and one that wavers by a third is too
JOIN_SAMPLES = 8  # along each join of a free cut
FIELD_PX = 14  # along the grid on which a piece's shading is worked out
SPREAD = 0.2  # of a piece's size: how far a stretch has the most say


class Shading(NamedTuple):
    """A gain that varies smoothly over one piece."""

    gain: Array  # (3,)
    places: Points  # (stretches, 2) round its rim, in the photo
    extra: Array  # (stretches, 3): the log of the further gain at each

    def field(self, pose: Array, size: tuple[int, int], cell_px: float) -> Array:
        """(height, width, 4) factors for a window of that size, into which `pose` maps the photo."""
        steps = (np.arange(FIELD_PX) + 0.5) / FIELD_PX
        grid = np.stack(np.meshgrid(steps * size[0], steps * size[1]), axis=-1)
        apart = ((grid[:, :, None] - (self.places @ pose[:, :2].T + pose[:, 2])) ** 2).sum(axis=3)
        weights = (apart / cell_px**2 + SPREAD**2) ** -3
        gains = self.gain * np.exp(weights @ self.extra / weights.sum(axis=2, keepdims=True))
        return cv2.resize(np.dstack([gains, np.ones(gains.shape[:2])]).astype(np.float32), size)


def piece_gains(puzzle: Puzzle) -> dict[int, Array]:
    """Factors for red, green and blue by which each placed piece matches its neighbours along the seams."""
    pieces = [puzzle.by_id[piece_id] for piece_id in puzzle.board.placed]
    if puzzle.is_sheet or not pieces:
        return {piece.id: np.ones(3) for piece in pieces}
    return dict(zip(puzzle.board.placed, np.exp(_log_gains(puzzle, pieces, _rims(pieces)[1])), strict=True))


def piece_shading(puzzle: Puzzle) -> dict[int, Shading]:
    """`piece_gains`, and then each piece goes halfway to its neighbour along every stretch of their seam."""
    pieces = [puzzle.by_id[piece_id] for piece_id in puzzle.board.placed]
    if puzzle.is_sheet or not pieces:
        return {}
    places, rims = _rims(pieces)
    logs = _log_gains(puzzle, pieces, rims)
    a, side_a, b, side_b = puzzle.grid_layout.seams.T
    ratios = rims[b, side_b, ::-1] + logs[b, None] - rims[a, side_a] - logs[a, None]
    ratios = ratios.reshape(len(a), STRETCHES, rims.shape[2] // STRETCHES, 3)
    jumps = np.median(ratios, axis=2)
    doubt = np.abs(jumps).max(axis=2) + 3 * np.abs(ratios - jumps[:, :, None]).mean(axis=(2, 3))
    halves = jumps / 2 / (1 + (doubt[..., None] / LARGEST_JUMP) ** 4)
    extra = np.zeros((len(pieces), 4, STRETCHES, 3))
    extra[a, side_a] = halves
    extra[b, side_b] = -halves[:, ::-1]
    middles = places.reshape(len(pieces), 4 * STRETCHES, -1, 2).mean(axis=2)
    return {
        piece.id: Shading(np.exp(logs[at]), middles[at] + piece.origin, extra[at].reshape(-1, 3))
        for at, piece in enumerate(pieces)
    }


def _rims(pieces: list[Piece]) -> tuple[Array, Array]:
    """(pieces, 4, points, 2) places in each crop, and the logs of the colours there."""
    places = rim_places(pieces, np.array([INSET]))[:, :, :, 0]
    colours = np.array([colours_at(piece.crop, own) for piece, own in zip(pieces, places, strict=True)])
    return places, np.log(colours + np.float32(DARK))


def _across_joins(layout: FreeLayout, pieces: list[Piece], rims: Array) -> tuple[Array, Array, Array, Array]:
    """For each two neighbours: their indices, and the (joins, samples, 3) colours of each where they are nearest."""
    index_of = {piece.id: index for index, piece in enumerate(pieces)}
    poses = [layout.affine(piece, layout.sites[piece.id]) for piece in pieces]
    points = [
        (piece.sides[:, ::2].reshape(-1, 2) @ pose[:, :2].T + pose[:, 2]) @ np.array([1, 1j])
        for piece, pose in zip(pieces, poses, strict=True)
    ]
    colours = rims[:, :, ::2].reshape(len(pieces), -1, 3)
    pairs = [(index_of[i], index_of[other]) for i in index_of for other in layout.neighbours(i) if i < other]
    samples = np.zeros((2, len(pairs), JOIN_SAMPLES, 3), np.float32)
    for join, (a, b) in enumerate(pairs):
        distances = np.abs(points[a][::2, None] - points[b])
        nearest = np.argsort(distances.min(axis=1))[:JOIN_SAMPLES]
        samples[:, join] = colours[a, 2 * nearest], colours[b, distances[nearest].argmin(axis=1)]
    firsts, seconds = np.array(pairs, int).reshape(-1, 2).T
    return firsts, seconds, samples[0], samples[1]


def _log_gains(puzzle: Puzzle, pieces: list[Piece], rims: Array) -> Array:
    count = len(pieces)
    photos = len(puzzle.photos) or 1 + max(piece.photo for piece in pieces)
    if isinstance(puzzle.layout, FreeLayout):
        a, b, own, theirs = _across_joins(puzzle.layout, pieces, rims)
    else:
        a, side_a, b, side_b = puzzle.grid_layout.seams.T
        own = rims[a, side_a, ::3]
        theirs = rims[b, side_b, ::-3]
    ratios = theirs - own
    steps = np.median(ratios, axis=1)
    # A seam across which the ratio wavers shows detail in the picture or a wrong piece, rather than the light.
    trust = 1 / (1 + np.abs(ratios - steps[:, None]).mean(axis=(1, 2)) / 0.1 + (steps.std(axis=1) / 0.15) ** 2)
    # Dark print says little of the light, since a sheen brightens it many times over.
    trust *= np.minimum(np.exp(own.max(axis=2).mean(axis=1)) / BRIGHT, 1) ** 2

    def differences(first: Array, second: Array, targets: Array, weights: Array) -> "lazy.Equations":
        terms = np.tile([1.0, -1.0], (len(first), 1, 1))
        return lazy.Equations(np.stack([first, second], axis=1), terms, targets[:, None]).weighted(weights)

    # Each photo has a gain too, towards which its pieces lean.
    photo_of = count + np.array([piece.photo for piece in pieces])
    lean = differences(np.arange(count), photo_of, np.zeros(count), np.full(count, 0.3))
    level = lazy.Equations(count + np.arange(photos)[:, None], np.full((photos, 1, 1), 0.1), np.zeros((photos, 1)))
    logs = np.stack(
        [lazy.solve_sparse(count + photos, differences(a, b, s, trust), lean, level) for s in steps.T], axis=1
    )
    return logs[:count] - np.median(logs[:count], axis=0)
