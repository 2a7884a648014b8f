"""Lay one side along another as closely as it goes. Corners are often blunt, so the curves decide."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.piece import SIDE_POINTS
from pipeline.seams.interlocking.sides import FINE, Sides, unit
from pipeline.seams.settings import SEAMS

PROBES = np.arange(2, SIDE_POINTS - 1, 2)  # the points of the first side that are matched
DAMPING = np.diag(np.array([0.01, 0.01, 0.01, 0.6, 3.0], np.float32))  # of shift in x and y, turn, scale and overlap


class Alignment(NamedTuple):
    """The first side lies on the second at `point * factor + shift`."""

    factor: Array  # (pairs,)
    shift: Array
    overlap: Array  # (pairs,): what is left evenly along the seam, as when outlines include the card's wall
    gaps: Array  # (pairs, probes): across the seam, beyond the overlap
    across: Array  # (pairs, probes): the second side's point opposite each probe, in `Sides.fine`


def align(sides: Sides, first: Array, second: Array) -> Alignment:
    """Iterated closest points, for all pairs at once."""
    own = sides.points[first][:, PROBES]
    middle = own.mean(axis=1, keepdims=True)
    own = own - middle
    fine = sides.fine.ravel()
    last = sides.fine.shape[1] - 1
    starts = second[:, None] * (last + 1)
    across = np.tile(last - FINE * PROBES, (len(first), 1))
    other = fine[starts + across]
    shift = other.mean(axis=1, keepdims=True)
    factor = unit((other * own.conj()).sum(axis=1, keepdims=True))
    spacing = np.abs(np.diff(sides.points[second, :2])) / FINE + 1e-6
    overlap = np.zeros(shift.shape, np.float32)

    def tangent_at(index: Array) -> Array:
        return sides.tangents.ravel()[second[:, None] * SIDE_POINTS + opposite(index)]

    tangents = tangent_at(across)
    for _ in range(SEAMS.alignment_steps):
        turned = own * factor
        slide = ((turned + shift - other) * tangents.conj()).real / spacing
        across = (across + np.rint(slide.clip(-4 * FINE, 4 * FINE)).astype(int)).clip(0, last)
        other = fine[starts + across]
        tangents = tangent_at(across)
        gaps = ((turned + shift - other) * tangents.conj()).imag - overlap
        lever = turned * tangents.conj()
        terms = np.stack([-tangents.imag, tangents.real, lever.real, lever.imag, np.full_like(gaps, -1)], axis=1)
        weighted = terms / (1 + (gaps[:, None] / SEAMS.outlier_distance) ** 2)
        gradient = weighted @ gaps[..., None]
        gradient[:, 3:, 0] += DAMPING.diagonal()[3:] * np.hstack([np.log(np.abs(factor) + 1e-9), overlap])
        step = -np.linalg.solve(weighted @ terms.swapaxes(1, 2) + DAMPING, gradient).clip(-0.3, 0.3)
        gaps += (step.swapaxes(1, 2) @ terms)[:, 0]
        shift = shift + step[:, 0] + 1j * step[:, 1]
        overlap = overlap + step[:, 4]
        factor = factor * np.exp(step[:, 3] + 1j * step[:, 2])
    return Alignment(factor[:, 0], (shift - middle * factor)[:, 0], overlap[:, 0], gaps, across)


def opposite(across: Array) -> Array:
    """From points of `Sides.fine` to the nearest of `Sides.points`."""
    return (across + FINE // 2) // FINE
