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
from pipeline.matching.alignment import Fits, align
from pipeline.matching.patches import FINE, WINDOW, Patches
from pipeline.matching.picture import PAD
from pipeline.piece import Piece

CANDIDATES = 6  # known sightings that each new one is closely compared with
COARSE_PX = 8  # to a unit, when candidates are chosen
PLAIN = 30.0  # squared Lab units, against which a print's variance counts
ROUGH_SHAPE, ROUGH_COLOUR, ROUGH_PRINT = 0.03, 25.0, 5.0  # spreads in sides and Lab units; log-odds for a correlation
SAME_PRINT, SAME_OUTLINE = 2.0, 0.01  # a strength and a distance in sides that together leave no doubt
RIVALS_MEASURED = 60  # sightings whose other candidates' outlines are measured in any case
UNLIKE = 1.0  # the distance that stands for one that was not measured
NEAREST_FITS = 3  # rounds of pairing points and fitting a slant


@dataclass(frozen=True, eq=False)
class Looks:
    """Of some sightings."""

    pieces: Sequence[Piece]
    patches: Patches

    @cached_property
    def outlines(self) -> Array:
        """(pieces, side, points), complex: seen from above, square to the axes, and one unit in size."""
        sides = levelled_sides(self.pieces)
        chords = (sides[:, :, -1] - sides[:, :, 0]) / 1j ** np.arange(4)
        return (sides / chords.mean(axis=1)[:, None, None])[:, :, :-1]

    @cached_property
    def prints(self) -> Array:
        """(pieces, side, side, 3), less their mean. Their length is near 1, or near 0 for a plain piece."""
        lab, mask = self.patches.at(COARSE_PX)
        prints = (lab - self.patches.colours[:, None, None]) * mask[..., None]
        energy = np.square(prints).sum(axis=(1, 2, 3)) + PLAIN * np.square(mask).sum(axis=(1, 2))
        return (prints / np.sqrt(energy)[:, None, None, None]).astype(np.float32)


class Pairs(NamedTuple):
    """Each is (pairs,). After `turn` turns, the new sighting lies as the known one does."""

    new: Array
    known: Array
    turn: Array


class Likeness(NamedTuple):
    """Each is (pairs,)."""

    distance: Array  # root mean square between the outlines, in sides, under the best slant
    strength: Array  # of the correlation of the prints


def likely_pairs(new: Looks, known: Looks, allowed: Array, report: Callable[[], None]) -> Pairs:
    """The best few for each new sighting by a rough look, best first. `allowed` is (new, known)."""
    theirs, parts = np.ascontiguousarray(known.outlines[:, :, 2::4]).reshape(len(known.pieces), -1).view(float), []
    asked = np.flatnonzero(allowed.any(axis=1))
    for batch in batches(len(asked), len(theirs)):
        report()
        rows, scores = asked[batch], []
        for turn in range(4):
            own = (np.roll(new.outlines[rows, :, 2::4], turn, axis=1) * 1j**turn).reshape(len(rows), -1)
            shape = _squared_distances(own.view(float), theirs) / own.shape[1]
            turned = np.rot90(new.prints[rows], -turn, axes=(1, 2)).reshape(len(rows), -1)
            prints = turned @ known.prints.reshape(len(theirs), -1).T
            scores.append(ROUGH_PRINT * prints - 2 * np.log1p(shape / ROUGH_SHAPE**2))
        colour = np.log1p(_squared_distances(new.patches.colours[rows], known.patches.colours) / ROUGH_COLOUR**2)
        table = np.stack(scores, axis=2) - np.where(allowed[rows], colour, np.inf)[..., None]
        parts.append(ranked_columns(table.reshape(len(rows), -1), CANDIDATES))
    ranked = np.concatenate(parts)
    pairs = Pairs(asked.repeat(ranked.shape[1]), *np.divmod(ranked.ravel(), 4))
    return Pairs(*(each[allowed[pairs.new, pairs.known]] for each in pairs))


def likeness(new: Looks, known: Looks, pairs: Pairs, report: Callable[[], None]) -> Likeness:
    """Once a pair is beyond doubt, the sighting's later ones count as unlike in print, and mostly in outline too."""
    distances, strengths = np.full(len(pairs.new), UNLIKE), np.zeros(len(pairs.new))
    settled, step = set[int](), len(new.pieces) // RIVALS_MEASURED + 1
    for index, (own, other, turn) in enumerate(zip(*pairs, strict=True)):
        report()
        if own not in settled or own % step == 0:
            outline = (np.roll(new.outlines[own], turn, axis=0) * 1j**turn).ravel()
            distances[index] = _distance(outline, known.outlines[other].ravel())
        if own not in settled:
            strengths[index] = print_fit(new.patches, known.patches, own, other, turn).strength[0]
            if strengths[index] > SAME_PRINT and distances[index] < SAME_OUTLINE:
                settled.add(own)
    return Likeness(distances, strengths)


def _distance(own: Array, other: Array) -> float:
    """A traced corner slides along the outline from photo to photo, so points are paired anew with their nearest."""
    own, along = own[::3], np.roll(other, -1) - np.roll(other, 1)
    normals, basis = 1j * along / (np.abs(along) + 1e-9), np.stack([own, own.conj(), np.ones_like(own)], axis=1)
    fit = np.linalg.solve(basis.T.conj() @ basis, basis.T.conj() @ other[::3])
    targets, halves = other.view(float).reshape(-1, 2).T, np.abs(other) ** 2 / 2
    for _ in range(NEAREST_FITS):
        nearest = ((basis @ fit).view(float).reshape(-1, 2) @ targets - halves).argmax(axis=1)
        facing = normals[nearest].conj()
        misses, slopes = ((other[nearest] - basis @ fit) * facing).real, basis * facing[:, None]
        design = np.hstack([slopes.real, -slopes.imag])
        step = np.linalg.solve(design.T @ design + 1e-3 * np.eye(6), design.T @ misses)
        fit = fit + step[:3] + 1j * step[3:]
    return float(np.sqrt(np.mean((misses - design @ step) ** 2)))


def print_fit(new: Patches, known: Patches, own: int, other: int, turn: int) -> Fits:
    shared, margin = new.mask[own] * np.rot90(known.mask[other], turn), round(PAD * FINE)
    picture = np.pad(known.lab[other], ((margin, 0), (margin, 0), (0, 0)))
    return align(new.lab[own], shared, picture, np.full((1, 2), WINDOW / 2), np.array([turn]))


def _squared_distances(first: Array, second: Array) -> Array:
    return (np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1) - 2 * first @ second.T).clip(0)
