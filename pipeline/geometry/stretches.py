"""A rough look for mates: stretches of outline, anywhere along it, that have the same shape and colours."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import RIM_POINTS, Poses
from pipeline.geometry.contact import Contacts, Rims
from pipeline.geometry.settings import CONTACT

SAMPLES = 8  # along a stretch
ASKED_AT_ONCE = 128
PIECES_AT_ONCE = 16


class Stretches(NamedTuple):
    """Each is (pieces, starts, ...)."""

    points: Array  # of the rim, at each sample
    middles: Array
    headings: Array  # unit vectors
    descriptors: Array
    bends: Array

    @staticmethod
    def of(rims: Rims, length: float, stride: int) -> "Stretches":
        """A negative length runs anticlockwise, as a mate's outline does."""
        steps = np.linspace(-0.5, 0.5, SAMPLES)
        along = np.arange(0, RIM_POINTS, stride)[:, None] + steps * length * RIM_POINTS / rims.lengths[:, None, None]
        before, beyond = np.divmod(along, 1)
        before = before.astype(int) % RIM_POINTS
        rows = np.arange(len(along))[:, None, None]
        points = (1 - beyond) * rims.outlines[rows, before] + beyond * rims.outlines[rows, (before + 1) % RIM_POINTS]
        middles = points.mean(axis=2)
        headings = np.exp(1j * np.angle(points @ steps))
        shapes = ((points - middles[..., None]) / headings[..., None]).astype(np.complex64)
        colours = rims.colours[rows, before].reshape(*middles.shape, -1, 2, 3).mean(axis=3)
        colours = colours.reshape(*middles.shape, -1) * CONTACT.colour_length
        descriptors = np.concatenate([shapes.view(np.float32), colours], axis=2, dtype=np.float32)
        return Stretches(before.astype(np.uint8), middles, headings, descriptors, shapes.imag.std(axis=2))


class MateFinder:
    def __init__(self, rims: Rims) -> None:
        self._own = [Stretches.of(rims, length, CONTACT.asking_stride) for length in CONTACT.stretch_lengths]
        self._theirs = [Stretches.of(rims, -length, 1) for length in CONTACT.stretch_lengths]

    def mates(self, asking: Poses, is_open: Array, among: Array, kept: int) -> tuple[Poses, Contacts]:
        """For each open stretch of the `asking` pieces, the `kept` best of `among` where they would lie beside it.

        `is_open` is (asking, RIM_POINTS).
        """
        offers = []
        askers = [np.zeros(0, int)]
        for own, theirs in zip(self._own, self._theirs, strict=True):
            open_share = is_open[np.arange(len(is_open))[:, None, None], own.points[asking.piece]].mean(axis=2)
            asker, start = np.nonzero((open_share > 0.8) & (own.bends[asking.piece] > CONTACT.least_bend))
            if not (len(asker) and len(among)):
                continue
            stretch, mate, mate_start = _nearest(
                own.descriptors[asking.piece[asker], start], theirs.descriptors[among], kept
            )
            beside = asking.take(asker[stretch])
            here = beside.piece, start[stretch]
            there = among[mate], mate_start
            spin = beside.spin * own.headings[here] / theirs.headings[there]
            at = beside.at + beside.spin * own.middles[here] - spin * theirs.middles[there]
            offers.append(Poses(among[mate], at.astype(np.complex64), spin.astype(np.complex64), beside.odds * 0))
            askers.append(asker[stretch])
        poses = Poses.joined(*offers)
        others = asking.take(np.concatenate(askers))
        chosen = distinct(poses)
        chosen = chosen[poses.piece[chosen] != others.piece[chosen]]
        return poses.take(chosen), Contacts(np.arange(len(chosen)), others.take(chosen))


def open_rims(rims: Rims, asking: Poses, placed: Poses) -> Array:
    """(asking, RIM_POINTS): where no placed piece lies against them."""
    contacts, _ = rims.near(asking, placed)
    is_covered = np.zeros((len(asking.piece), RIM_POINTS), bool)
    np.logical_or.at(is_covered, contacts.mover, rims.gaps(asking, contacts, stride=1).widths < CONTACT.slacks[0])
    return ~is_covered


def distinct(poses: Poses, step: float = 0.1) -> Array:
    """The index of the first of each set of poses that are nearly the same."""
    rounded = np.round(np.column_stack([poses.at, poses.spin / 2]).view(np.float32) / step).astype(np.int64)
    keys = np.column_stack([poses.piece, rounded]) @ (1 << np.array([44, 28, 12, 6, 0]))
    return np.unique(keys, return_index=True)[1]


def _nearest(asked: Array, known: Array, kept: int) -> tuple[Array, Array, Array]:
    """For each asked descriptor, the nearest of each of `kept` pieces: its own index, the piece and the start."""
    # The nearest is the one with the highest product, less half its own square.
    asked = np.column_stack([asked, np.ones(len(asked), np.float32)])
    known = np.dstack([known, -np.einsum("psd,psd->ps", known, known) / 2])
    nearness = np.empty((len(known), len(asked)), np.float32)
    for left in range(0, len(asked), ASKED_AT_ONCE):
        columns = slice(left, left + ASKED_AT_ONCE)
        for top in range(0, len(known), PIECES_AT_ONCE):
            rows = slice(top, top + PIECES_AT_ONCE)
            nearness[rows, columns] = (known[rows] @ asked[columns].T).max(axis=1)
    kept = min(kept, len(known))
    mates = np.argpartition(-nearness, kept - 1, axis=0)[:kept].ravel()
    stretches = np.tile(np.arange(len(asked)), kept)
    starts = np.zeros_like(mates)
    for mate in np.unique(mates):
        starts[mates == mate] = (known[mate] @ asked[stretches[mates == mate]].T).argmax(axis=0)
    return stretches, mates, starts
