"""How alike two sightings are, in outline and in print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import ranked_columns
from pipeline.core.shortlists import batches
from pipeline.geometry.slant import levelled_sides
from pipeline.identity.settings import IDENTITY
from pipeline.matching.alignment import Fits, align
from pipeline.matching.patches import FINE, WINDOW, Patches
from pipeline.matching.picture import PAD
from pipeline.piece import Piece

UNLIKE = 1.0  # the distance that stands for one that was not measured


@dataclass(frozen=True, eq=False)
class Descriptors:
    """Of some sightings."""

    pieces: Sequence[Piece]
    patches: Patches

    @cached_property
    def outlines(self) -> Array:
        """(pieces, side, points), complex: seen from above, square to the axes, and one unit in size."""
        sides = levelled_sides(self.pieces)
        chords = (sides[:, :, -1] - sides[:, :, 0]) / 1j ** np.arange(4)
        return (sides / chords.mean(axis=1)[:, None, None])[:, :, :-1]

    def rough_outlines(self, chosen: Array | slice, turn: int) -> Array:
        """(pieces, numbers): a few points of each, turned, whose distance is the root mean square between outlines."""
        points = np.roll(self.outlines[chosen, :, 2::4], turn, axis=1) * 1j**turn
        points = points.reshape(len(points), -1)
        return (points / np.sqrt(points.shape[1])).astype(np.complex64).view(np.float32)

    @cached_property
    def prints(self) -> Array:
        """(pieces, side, side, 3), less their mean. Their length is near 1, or near 0 for a plain piece."""
        lab, mask = self.patches.at(IDENTITY.coarse_px)
        prints = (lab - self.patches.colours[:, None, None]) * mask[..., None]
        energy = np.square(prints).sum(axis=(1, 2, 3)) + IDENTITY.plain_variance * np.square(mask).sum(axis=(1, 2))
        return (prints / np.sqrt(energy)[:, None, None, None]).astype(np.float32)


class Pairs(NamedTuple):
    """Each is (pairs,). After `turn` turns, the new sighting lies as the known one does."""

    new: Array
    known: Array
    turn: Array

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(self.new[chosen], self.known[chosen], self.turn[chosen])


def likely_pairs(
    new: Descriptors, known: Descriptors, allowed: Array, report: Callable[[], None], within: float = np.inf
) -> Pairs:
    """The best few for each new sighting by a rough look, best first.

    `allowed` is (new, known). Outlines that lie further apart than `within` sides are passed over.
    """
    theirs = known.rough_outlines(slice(None), 0)
    asked = np.flatnonzero(allowed.any(axis=1))
    found = [np.zeros((3, 0), int)]
    for batch in batches(len(asked), len(theirs)):
        report()
        rows = asked[batch]
        shape = np.stack([_squared_distances(new.rough_outlines(rows, turn), theirs) for turn in range(4)])
        near = allowed[rows] & (shape < within**2)
        columns = np.flatnonzero(near.any(axis=(0, 1)))
        if not len(columns):
            continue
        turned = np.stack([np.rot90(new.prints[rows], -turn, axes=(1, 2)) for turn in range(4)])
        prints = turned.reshape(4, len(rows), -1) @ known.prints[columns].reshape(len(columns), -1).T
        colour = _squared_distances(new.patches.colours[rows], known.patches.colours[columns])
        scores = IDENTITY.rough_print_odds * prints - 2 * np.log1p(shape[..., columns] / IDENTITY.rough_shape_spread**2)
        scores -= np.log1p(colour / IDENTITY.colour_spread**2)
        table = np.where(near[..., columns], scores, -np.inf).transpose(1, 2, 0).reshape(len(rows), -1)
        ranked = ranked_columns(table, IDENTITY.candidates)
        row, rank = np.nonzero(np.isfinite(np.take_along_axis(table, ranked, axis=1)))
        column, turn = np.divmod(ranked[row, rank], 4)
        found.append(np.stack([rows[row], columns[column], turn]))
    return Pairs(*np.hstack(found))


def pair_odds(
    new: Descriptors, known: Descriptors, pairs: Pairs, level: float | None, report: Callable[[], None]
) -> tuple[Array, float]:
    """The log-odds that each pair is one piece; and the `level`, which is worked out unless it is given.

    That is the distance at which an outline says nothing. It is less where a die cuts many pieces alike.
    """
    distance, strength = _compared(new, known, pairs, report)
    if level is None:
        measured = distance < UNLIKE
        by_sighting = (distance[measured & (pairs.new == row)] for row in set(pairs.new))
        rivals = [np.sort(own)[1] for own in by_sighting if len(own) > 1]
        level = min(IDENTITY.other_shape, 0.8 * float(np.median(rivals))) if rivals else IDENTITY.other_shape
    shape = (IDENTITY.shape_odds * np.log((level + IDENTITY.tracing_error) / (distance + IDENTITY.tracing_error))).clip(
        *IDENTITY.shape_range
    )
    texture = np.maximum(new.patches.texture[pairs.new], known.patches.texture[pairs.known])
    printed = (IDENTITY.print_odds * (strength - IDENTITY.chance_strength)).clip(*IDENTITY.print_range)
    printed = np.where(printed > 0, printed, printed * np.interp(texture, IDENTITY.textures, (0, 1)))
    change = new.patches.colours[pairs.new] - known.patches.colours[pairs.known]
    return shape + printed - np.log1p(np.square(change).sum(axis=1) / IDENTITY.colour_spread**2), level


def _compared(new: Descriptors, known: Descriptors, pairs: Pairs, report: Callable[[], None]) -> tuple[Array, Array]:
    """The distance between each pair's outlines, in sides, and the strength of the correlation of their prints.

    Once a pair is beyond doubt, the sighting's later ones count as unlike in print, and mostly in outline too.
    """
    distances = np.full(len(pairs.new), UNLIKE)
    strengths = np.zeros(len(pairs.new))
    settled: set[int] = set()
    step = len(new.pieces) // IDENTITY.rivals_measured + 1
    for index, (own, other, turn) in enumerate(zip(*pairs, strict=True)):
        report()
        if own not in settled or own % step == 0:
            outline = (np.roll(new.outlines[own], turn, axis=0) * 1j**turn).ravel()
            distances[index] = _distance(outline, known.outlines[other].ravel())
        if own not in settled:
            strengths[index] = _print_fit(new.patches, known.patches, own, other, turn).strength[0]
            if strengths[index] > IDENTITY.same_print and distances[index] < IDENTITY.same_outline:
                settled.add(own)
    return distances, strengths


def _distance(own: Array, other: Array) -> float:
    """A traced corner slides along the outline from photo to photo, so points are paired anew with their nearest."""
    own = own[::3]
    along = np.roll(other, -1) - np.roll(other, 1)
    normals = 1j * along / (np.abs(along) + 1e-9)
    basis = np.stack([own, own.conj(), np.ones_like(own)], axis=1)
    fit = np.linalg.solve(basis.T.conj() @ basis, basis.T.conj() @ other[::3])
    targets = other.view(float).reshape(-1, 2).T
    halves = np.abs(other) ** 2 / 2
    for _ in range(IDENTITY.outline_fits):
        nearest = ((basis @ fit).view(float).reshape(-1, 2) @ targets - halves).argmax(axis=1)
        facing = normals[nearest].conj()
        misses = ((other[nearest] - basis @ fit) * facing).real
        slopes = basis * facing[:, None]
        design = np.hstack([slopes.real, -slopes.imag])
        step = np.linalg.solve(design.T @ design + 1e-3 * np.eye(6), design.T @ misses)
        fit = fit + step[:3] + 1j * step[3:]
    return float(np.sqrt(np.mean((misses - design @ step) ** 2)))


def _print_fit(new: Patches, known: Patches, own: int, other: int, turn: int) -> Fits:
    shared = new.mask[own] * np.rot90(known.mask[other], turn)
    margin = round(PAD * FINE)
    picture = np.pad(known.lab[other], ((margin, 0), (margin, 0), (0, 0)))
    return align(new.lab[own], shared, picture, np.full((1, 2), WINDOW / 2), np.array([turn]))


def _squared_distances(first: Array, second: Array) -> Array:
    return (np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1) - 2 * first @ second.T).clip(0)
