"""Finding pieces anywhere in the picture, with no grid, to learn where the puzzle lies and at what scale."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, Points
from pipeline.geometry.warps import SQUARE
from pipeline.matching.alignment import align
from pipeline.matching.correlation import Templates
from pipeline.matching.frame import Frame
from pipeline.matching.patches import FINE, Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel

STAGE = "Fitting the picture"
CHUNK = 6000  # places correlated at a time


@dataclass(frozen=True, eq=False)
class Locations:
    """The best place of each piece in a frame."""

    frame: Frame
    poses: Array  # (pieces, 2, 3)
    turns: Array
    fits: Array  # the strength of its correlation there
    margins: Array  # how much better than its second place

    @property
    def found(self) -> Array:
        """Clearly, and on the picture: what lies beyond its edge is only padding."""
        centres = self.frame.in_picture(self.poses[:, :, 2])
        return (self.margins > MATCHING.clear_margin) & ((centres > 0) & (centres < 1)).all(axis=1)

    @property
    def stretch(self) -> Array:
        """By how much the clearer half of the pieces had to be widened and heightened to fit."""
        clearer = self.margins >= np.median(self.margins)
        return np.median(np.linalg.norm(self.poses[clearer, :, :2], axis=2), axis=0)

    @property
    def quality(self) -> float:
        """Near 0.1 for a wrong scale or picture, and from 0.4 up for a right one."""
        return float(np.minimum(self.margins, 1.5).mean())


def locate(patches: Patches, picture: Picture, frame: Frame, job: Job) -> Locations:
    job.report(STAGE)
    px = MATCHING.coarse_search_px if np.prod(frame.size) > MATCHING.coarse_search_cells else MATCHING.search_px
    templates = Templates(patches, px, detail=True)
    lab = picture.lab(frame, px, detail=True)
    across, down = (
        np.arange(-round(MATCHING.centre_overhang * px), (length + MATCHING.centre_overhang) * px) / px
        for length in frame.size
    )
    places = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)

    def best_turns(start: int) -> tuple[Array, Array]:
        scores = templates.correlate(templates.windows(lab, places[start : start + CHUNK])).reshape(len(patches), 4, -1)
        best = scores.max(axis=1)
        turns = [(scores[:, turn] == best) * np.int8(turn) for turn in range(1, 4)]  # far faster than argmax
        return best, np.stack(turns).sum(axis=0).astype(np.int8) % 4

    best, turns = zip(*in_parallel(best_turns, range(0, len(places), CHUNK), lambda _: job.report(STAGE)), strict=True)
    peak_count = int(np.clip(min(MATCHING.search_alignments / len(patches), np.prod(frame.size) / 20), 4, 40))
    maps = np.hstack(best).reshape(len(patches), len(down), len(across))
    peaks = np.array([list(peaks_of(scores, px // 2, peak_count)) for scores in maps])
    rows = np.arange(len(patches))
    turn = np.hstack(turns)[rows[:, None], peaks]
    fits = align(patches, picture.lab(frame, FINE), places[peaks], turn, lambda _: job.report(STAGE))
    first, second = np.argsort(-fits.strength)[:, :2].T
    fit = fits.strength[rows, first]
    return Locations(frame, fits.poses[rows, first], turn[rows, first], fit, fit - fits.strength[rows, second])


def peaks_of(scores: Array, reach: int, count: int) -> Iterator[int]:
    for _ in range(count):
        y, x = divmod(peak := int(scores.argmax()), scores.shape[1])
        scores[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1] = -2
        yield peak


def bodies_in_frame(patches: Patches, locations: Locations) -> Points:
    """(pieces, 4, 2): the corners of each piece's body where it was seen."""
    corners = (SQUARE - 0.5) * patches.bodies[:, None]
    return corners @ locations.poses[:, :, :2].transpose(0, 2, 1) + locations.poses[:, None, :, 2]
