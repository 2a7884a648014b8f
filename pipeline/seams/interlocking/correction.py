"""Learn from the sure seams how each photo bends outlines and shifts colours, and undo it for all sides."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline.core.shortlists import batches
from pipeline.geometry.least_squares import Equations, solve_iteratively
from pipeline.piece import SIDE_POINTS
from pipeline.seams.interlocking.alignment import PROBES, Alignment, align, opposite
from pipeline.seams.interlocking.sides import Sides, unit
from pipeline.seams.settings import SEAMS


def correct(sides: Sides, first: Array, second: Array, on_step: Callable[[], None] = lambda: None) -> Sides:
    """`first` and `second` are mates."""
    most = max(SEAMS.seams_in_all, SEAMS.seams_a_photo * (sides.photo.max() + 1))
    learnt = np.linspace(0, len(first) - 1, min(most, len(first))).round().astype(int)
    first = first[learnt]
    second = second[learnt]
    fit = align(sides, first, second)
    points = _straightened(sides, first, second, fit, on_step)
    return replace(sides, points=points, rgb=_evened(sides, first, second, opposite(fit.across), on_step))


def _straightened(sides: Sides, first: Array, second: Array, fit: Alignment, on_step: Callable[[], None]) -> Array:
    across = opposite(fit.across)
    turn = unit(fit.factor)[:, None]
    # The probes must meet across the seam, and the corners, less strictly, along it.
    mine = first[:, None], np.r_[PROBES, 0, -1]
    theirs = second[:, None], np.c_[across, np.tile([-1, 0], (len(first), 1))]
    towards = sides.tangents[theirs].conj() * np.r_[np.full(len(PROBES), -1j), 0.2, 0.2].astype(np.complex64)
    targets = np.c_[sides.fine[second[:, None], fit.across], sides.points[theirs][:, -2:]]
    placed = sides.points[mine] * turn
    placed += (targets - placed).mean(axis=1, keepdims=True)
    fields = _distortions(sides, *mine) * turn[..., None], -_distortions(sides, *theirs)
    moves = np.concatenate([*fields, (targets - placed)[..., None]], axis=2)
    moves = (moves * towards[..., None]).real

    # What a rigid motion could explain says nothing.
    rigid = np.linalg.qr(np.stack([towards, 1j * towards, 1j * placed * towards], axis=2).real).Q
    moves -= rigid @ (rigid.swapaxes(1, 2) @ moves)
    terms = moves[..., :-1]
    gaps = moves[..., -1]
    # Gaps count relative to the pieces' size, or the best correction would shrink every piece to nothing.
    scalings = _places(sides.place)
    for start, side in ((0, first), (terms.shape[2] // 2, second)):
        terms[..., start : start + scalings.shape[1]] += gaps[..., None] * scalings[side, None] / 2
    amounts = _fit_by_photo(sides, first, second, terms, gaps, SEAMS.shape_prior, on_step)
    points = sides.points.copy()
    every = np.arange(len(amounts))[:, None]
    for batch in batches(len(points), SIDE_POINTS * amounts.shape[1]):
        points[batch] += (_distortions(sides, every[batch], np.arange(SIDE_POINTS)) @ amounts[batch, :, None])[..., 0]
    return points


def _distortions(sides: Sides, side: Array, point: Array) -> Array:
    """(sides, points, kinds): how each kind of distortion moves points of (sides, 1) sides. The scalings come first."""
    outward = -1j * sides.tangents[side, point]
    points = sides.points[side, point]
    # Perspective scales and shears a piece. The card's wall and its shadow thicken the outline, more on some
    # sides than others; a wall on one side only looks like half a wall on both, and a shift.
    twice = outward**2
    kinds = [points.conj(), 1j * points.conj(), outward, outward * twice.real, outward * twice.imag]
    places = _places(sides.place[side])
    radial = outward * np.abs((outward * sides.place[side].conj()).real)
    fields = [points[..., None] * places, *(kind[..., None] * places[..., :3] for kind in kinds), radial[..., None]]
    return np.concatenate(fields, axis=2, dtype=np.complex64)


def _places(place: Array) -> Array:
    """(..., 4): the ways in which an effect may vary over a photo."""
    return np.stack([np.ones(place.shape), place.real, place.imag, np.abs(place) ** 2], axis=-1, dtype=np.float32)


def _evened(sides: Sides, first: Array, second: Array, across: Array, on_step: Callable[[], None]) -> Array:
    """Undo each photo's exposure, the fall of light over it, and the shading of the rounded rim."""
    places = _places(sides.place)[:, None].repeat(SIDE_POINTS, axis=1)
    fields = np.dstack([places, sides.tangents.real, sides.tangents.imag])
    mine = first[:, None], PROBES
    theirs = second[:, None], across
    terms = np.concatenate([fields[mine], -fields[theirs]], axis=2)
    logs = np.log(sides.rgb + SEAMS.black_offset)
    for inset, channel in np.ndindex(logs.shape[2:]):
        values = logs[:, :, inset, channel]
        amounts = _fit_by_photo(sides, first, second, terms, values[theirs] - values[mine], SEAMS.light_prior, on_step)
        values += (fields @ amounts[..., None])[..., 0]
    return np.maximum(np.exp(logs) - SEAMS.black_offset, 0)


def _fit_by_photo(
    sides: Sides, first: Array, second: Array, terms: Array, targets: Array, prior: float, on_step: Callable[[], None]
) -> Array:
    """(sides, kinds): the amounts for each side's photo. `terms` has the first side's kinds, then the second's."""
    kinds = terms.shape[2] // 2
    photos = sides.photo.max() + 1
    unknowns = np.arange((photos + 1) * kinds).reshape(-1, kinds)  # the last row is what all photos share
    near_shared = Equations(
        np.stack(np.broadcast_arrays(unknowns[:-1], unknowns[-1]), axis=2).reshape(-1, 2),
        np.tile([prior, -prior], (photos * kinds, 1, 1)),
        np.zeros((photos * kinds, 1)),
    ).weighted(np.tile(np.r_[0.2, np.ones(kinds - 1)], photos))  # the first kind is a photo's scale or exposure
    near_none = Equations(unknowns[-1:], np.eye(kinds)[None] * prior / 2, np.zeros((1, kinds)))
    involved = np.hstack([unknowns[sides.photo[first]], unknowns[sides.photo[second]]])
    misfit = targets
    amounts = np.zeros(unknowns.size, np.float32)
    for _ in range(2):
        weights = 1 / np.sqrt(1 + (misfit / (3 * np.median(np.abs(misfit)) + 1e-6)) ** 2)
        seams = Equations(involved, terms * weights[..., None], targets * weights)
        amounts = solve_iteratively(amounts, seams, near_shared, near_none, on_step=on_step).astype(np.float32)
        misfit = targets - (terms @ amounts[involved][..., None])[..., 0]
    return amounts[unknowns[sides.photo]]
