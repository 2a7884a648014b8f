"""The rows and columns of joined work, from the centres of the pieces that can be told apart in it."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from models.arrays import Array, Points
from pipeline.core.lattice import Lattice, centres_of, warped
from pipeline.finding.settings import FINDING
from pipeline.geometry.cover import FILLED, Cover
from pipeline.geometry.warps import refitted


def fit_lattice(outlines: tuple[Points, ...], centres: Points, piece_px: float) -> Lattice:
    """`outlines` are the group's edge and its holes. It has at least two cells."""
    start = _from_steps(centres, piece_px) if len(centres) > 1 else None
    to_photo = _from_shape(outlines[0], piece_px) if start is None else _grown(start, centres)
    spanned = warped(np.linalg.inv(to_photo), outlines[0])
    (left, top), (right, bottom) = np.floor([spanned.min(axis=0), spanned.max(axis=0)]).astype(int).tolist()
    cells = [(row, col) for row in range(top, bottom + 1) for col in range(left, right + 2)]
    shares = Cover(outlines).of_cells(to_photo, centres_of(cells))
    filled = np.argsort(-shares)[: max(2, (shares > FILLED).sum())]
    return Lattice(tuple(cells[index] for index in filled), to_photo).moved((0, 0))


def _from_steps(centres: Points, piece_px: float) -> Array | None:
    """About the most crowded centre, which becomes that of cell (0, 0). None where no two are neighbours."""
    tree = KDTree(centres)
    seed = centres[tree.query_ball_point(centres, 2.5 * piece_px, return_length=True).argmax()]
    near = centres[tree.query(seed, min(FINDING.seed_centres, len(centres)))[1]] @ np.array([1, 1j])
    steps = np.where(np.eye(len(near)), np.inf, near[:, None] - near)
    shortest = steps[np.arange(len(near)), np.abs(steps).argmin(axis=1)]
    shortest, steps = (some[np.abs(some) < FINDING.furthest_step * piece_px] for some in (shortest, steps))
    if not len(shortest):
        return None
    heading = np.exp(1j * np.angle(((shortest / np.abs(shortest)) ** 4).sum()) / 4)
    across, down = (steps[np.abs(np.angle(steps / way)) < FINDING.straight_radians] for way in (heading, 1j * heading))
    if not len(across) and not len(down):
        return None
    # A single row does not show how high its cells are.
    right = _median(across) if len(across) else _median(down) / 1j
    below = _median(down) if len(down) else right * 1j
    return _warp(complex(*seed) - (right + below) / 2, right, below)


def _from_shape(edge: Points, piece_px: float) -> Array:
    """Where no cut shows, cells of the usual size in the least rectangle."""
    middle, size, degrees = cv2.minAreaRect(edge.astype(np.float32))
    cols, rows = np.maximum(np.round(np.divide(size, piece_px) - FINDING.tab_widening), 1)
    right = piece_px * np.exp(1j * np.radians(degrees))
    return _warp(complex(*middle) - right * complex(cols, rows) / 2, right, right * 1j)


def _grown(to_photo: Array, centres: Points) -> Array:
    """Number the centres outwards from cell (0, 0), fitting the perspective to those numbered so far."""
    numbered = np.linalg.norm(warped(np.linalg.inv(to_photo), centres) - 0.5, axis=1) < FINDING.on_lattice
    start = to_photo
    while True:
        places = warped(np.linalg.inv(to_photo), centres)
        cells = np.floor(places) + 0.5
        fitting = ~numbered & (np.linalg.norm(places - cells, axis=1) < FINDING.on_lattice)
        away = KDTree(places[numbered]).query(places)[0]
        added = next((found for reach in FINDING.lattice_reaches if (found := fitting & (away < reach)).any()), None)
        if added is None:
            return to_photo
        numbered |= added
        to_photo = refitted(start, cells[numbered], centres[numbered])


def _median(steps: Array) -> complex:
    return complex(np.median(steps.real), np.median(steps.imag))


def _warp(origin: complex, right: complex, below: complex) -> Array:
    return np.array([[right.real, below.real, origin.real], [right.imag, below.imag, origin.imag], [0, 0, 1]])
