"""How alike two sightings are, in outline and in print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import value_indices

from models.arrays import Array
from models.tiling.shortlist import ranked_columns
from pipeline.core.shortlists import batches
from pipeline.geometry.slant import levelled_sides
from pipeline.identity.settings import IDENTITY
from pipeline.matching.alignment import align
from pipeline.matching.patches import FINE, WINDOW, Patches
from pipeline.matching.picture import PAD
from pipeline.piece import Piece

PAIRS_AT_ONCE = 32  # of outlines, whose points' products then fit the cache
PRINTS_AT_ONCE = 320  # OpenCV reads no picture of more than 32,767 rows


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

    @cached_property
    def details(self) -> Array:
        """(pieces, side, side): fine detail, of length 1."""
        detail, mask = self.patches.detail
        masked = detail * mask
        return masked / (np.linalg.norm(masked, axis=(1, 2), keepdims=True) + 1e-6)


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
    distance = _distances(new, known, pairs, report)
    texture = np.maximum(new.patches.texture[pairs.new], known.patches.texture[pairs.known])
    strength = _strengths(new, known, pairs, distance, texture, report)
    if level is None:
        by_sighting = (distance[own] for own in value_indices(pairs.new).values())
        rivals = [np.sort(own)[1] for own in by_sighting if len(own) > 1]
        level = min(IDENTITY.other_shape, 0.8 * float(np.median(rivals))) if rivals else IDENTITY.other_shape
    shape = (IDENTITY.shape_odds * np.log((level + IDENTITY.tracing_error) / (distance + IDENTITY.tracing_error))).clip(
        *IDENTITY.shape_range
    )
    printed = (IDENTITY.print_odds * (strength - IDENTITY.chance_strength)).clip(*IDENTITY.print_range)
    printed = np.where(printed > 0, printed, printed * np.interp(texture, IDENTITY.textures, (0, 1)))
    change = new.patches.colours[pairs.new] - known.patches.colours[pairs.known]
    return shape + printed - np.log1p(np.square(change).sum(axis=1) / IDENTITY.colour_spread**2), level


def _distances(new: Descriptors, known: Descriptors, pairs: Pairs, report: Callable[[], None]) -> Array:
    """Between each pair's outlines, in sides."""
    distances = np.zeros(len(pairs.new))
    for start in range(0, len(distances), PAIRS_AT_ONCE):
        report()
        batch = slice(start, start + PAIRS_AT_ONCE)
        turns = pairs.turn[batch, None]
        own = new.outlines[pairs.new[batch, None], (np.arange(4) - turns) % 4] * 1j ** turns[..., None]
        other = known.outlines[pairs.known[batch]]
        distances[batch] = _misfits(own.reshape(len(own), -1), other.reshape(len(own), -1))
    return distances


def _misfits(own: Array, other: Array) -> Array:
    """Of (pairs, points) outlines. A traced corner slides from photo to photo, so points are paired anew."""
    along = np.roll(other, -1, axis=1) - np.roll(other, 1, axis=1)
    normals = 1j * along / (np.abs(along) + 1e-9)
    basis = np.dstack([own[:, ::3], own[:, ::3].conj(), np.ones_like(own[:, ::3])])
    fit = np.linalg.solve(basis.mT.conj() @ basis, basis.mT.conj() @ other[:, ::3, None])
    # A point's product with these is highest for the nearest.
    targets = np.stack([other.real, other.imag, -(np.abs(other) ** 2) / 2], axis=1, dtype=np.float32)
    pair = np.arange(len(own))[:, None]
    for _ in range(IDENTITY.outline_fits):
        laid = (basis @ fit)[..., 0]
        points = np.stack([laid.real, laid.imag, np.ones(laid.shape)], axis=2, dtype=np.float32)
        nearest = pair, (points @ targets).argmax(axis=2)
        facing = normals[nearest].conj()
        misses = ((other[nearest] - laid) * facing).real[..., None]
        slopes = basis * facing[..., None]
        design = np.dstack([slopes.real, -slopes.imag])
        step = np.linalg.solve(design.mT @ design + 1e-3 * np.eye(6), design.mT @ misses)
        fit = fit + step[:, :3] + 1j * step[:, 3:]
    return np.sqrt(np.mean((misses - design @ step) ** 2, axis=(1, 2)))


def _strengths(
    new: Descriptors, known: Descriptors, pairs: Pairs, distances: Array, textures: Array, report: Callable[[], None]
) -> Array:
    """Of the correlation of each pair's prints, once they are aligned.

    It is 0 where a bold print plainly differs, and for a sighting's later pairs once one is beyond doubt.
    """
    strengths = np.zeros(len(pairs.new))
    is_bold = textures > IDENTITY.textures[1]
    waiting = np.flatnonzero(~is_bold | (_unaligned(new, known, pairs) >= IDENTITY.unlike_detail))
    while len(waiting):
        firsts = np.unique(pairs.new[waiting], return_index=True)[1][:PRINTS_AT_ONCE]
        tried = waiting[firsts]
        strengths[tried] = _print_fits(new.patches, known.patches, pairs.take(tried), report)
        settled = tried[(strengths[tried] > IDENTITY.same_print) & (distances[tried] < IDENTITY.same_outline)]
        waiting = np.delete(waiting, firsts)
        waiting = waiting[~np.isin(pairs.new[waiting], pairs.new[settled])]
    return strengths


def _unaligned(new: Descriptors, known: Descriptors, pairs: Pairs) -> Array:
    """The correlation of each pair's fine detail, as it lies."""
    correlations = np.zeros(len(pairs.new))
    for turn in range(4):
        own = pairs.turn == turn
        turned = np.rot90(new.details, -turn, axes=(1, 2))[pairs.new[own]]
        correlations[own] = np.einsum("nyx,nyx->n", turned, known.details[pairs.known[own]])
    return correlations


def _print_fits(new: Patches, known: Patches, pairs: Pairs, report: Callable[[], None]) -> Array:
    """The known patches lie in a column, and serve as one picture."""
    masks = [np.rot90(known.mask[other], turn) for other, turn in zip(pairs.known, pairs.turn, strict=True)]
    shared = replace(new.take(pairs.new), mask=new.mask[pairs.new] * masks)
    margin = round(PAD * FINE)
    column = np.pad(known.lab[pairs.known], ((0, 0), (margin, 0), (margin, 0), (0, 0)))
    downs = np.arange(len(column)) * column.shape[1] / FINE
    places = WINDOW / 2 + np.column_stack([0 * downs, downs])[:, None]
    return align(shared, np.concatenate(column), places, pairs.turn[:, None], lambda _: report()).strength[:, 0]


def _squared_distances(first: Array, second: Array) -> Array:
    return (np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1) - 2 * first @ second.T).clip(0)
