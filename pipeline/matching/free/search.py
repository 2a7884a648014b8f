"""Each piece's likeliest poses anywhere in the picture: a coarse correlation at every angle, then a close look."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array
from pipeline.matching.alignment import Fits, align
from pipeline.matching.correlation import Templates
from pipeline.matching.frame import Frame
from pipeline.matching.free.settings import FREE_MATCHING
from pipeline.matching.grid.search import STAGE, Locations, peaks_of
from pipeline.matching.patches import FINE, Patches
from pipeline.matching.picture import PAD, Picture
from pipeline.system.job import Job

PIECES_AT_ONCE = 8
PLACES_AT_ONCE = 2000


class Sought(NamedTuple):
    fits: Fits  # each field begins (pieces, places)
    colours: Array  # (pieces, places, 3): the picture's, round about each


def sought(patches: Patches, angles: int, picture: Picture, frame: Frame, report: Callable[[int], None]) -> Sought:
    """Each piece is tried at so many `angles` to a turn."""
    fine = picture.lab(frame, FINE)
    blurred = cv2.GaussianBlur(fine, (0, 0), FREE_MATCHING.colour_blur * FINE)
    fits = []
    for index, (places, turns) in enumerate(_peaks(patches, angles, picture, frame, blurred)):
        report(index)
        fits.append(align(patches.lab[index], patches.mask[index], fine, places, turns))
    stacked = Fits(*map(np.stack, zip(*fits, strict=True)))
    return Sought(stacked, _colours_at(blurred, stacked.poses[..., 2]))


def locate_freely(patches: Patches, angles: int, picture: Picture, frame: Frame, job: Job) -> Locations:
    fits = sought(patches, angles, picture, frame, lambda _: job.report(STAGE)).fits
    rows = np.arange(len(patches))
    best = fits.strength.argmax(axis=1)
    poses = fits.poses[rows, best]
    is_other = np.linalg.norm(fits.poses[..., 2] - poses[:, None, :, 2], axis=2) > 0.5
    strengths = fits.strength[rows, best]
    return Locations(
        frame, poses, 0 * rows, strengths, strengths - fits.strength.max(axis=1, where=is_other, initial=0)
    )


def _peaks(
    patches: Patches, angles: int, picture: Picture, frame: Frame, blurred: Array
) -> Iterator[tuple[Array, Array]]:
    """Each piece's places and turns."""
    px = FREE_MATCHING.search_px
    across, down = (np.arange(0, length * px) / px for length in frame.size)
    places = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    colours = _colours_at(blurred, places)
    templates = Templates(patches.turned(np.arange(angles) / angles), px, detail=True)
    windows = templates.windows(picture.lab(frame, px, detail=True), places)
    turn_of = np.add.outer(np.arange(angles) / angles, np.arange(4)).ravel()
    count = max(FREE_MATCHING.aligned, min(FREE_MATCHING.most_alignments // len(patches), len(places) // px**2))

    for first in range(0, len(patches), PIECES_AT_ONCE):
        rows = slice(first * len(turn_of), (first + PIECES_AT_ONCE) * len(turn_of))
        parts = np.split(windows, range(PLACES_AT_ONCE, len(windows), PLACES_AT_ONCE))
        scores = np.hstack([templates.correlate(part, rows) for part in parts])
        for index, own in enumerate(scores.reshape(-1, len(turn_of), len(places)), first):
            unlike = np.square((colours - patches.colours[index]) / FREE_MATCHING.colour_spread).sum(axis=1)
            best = own.max(axis=0) - FREE_MATCHING.colour_weight * np.log1p(unlike)
            peaks = np.array(list(peaks_of(best.reshape(len(down), len(across)), px // 3, count)))
            yield places[peaks], turn_of[own[:, peaks].argmax(axis=0)]


def _colours_at(blurred: Array, places: Array) -> Array:
    pixels = np.clip((places + PAD) * FINE, 0, np.subtract(blurred.shape[1::-1], 1)).astype(int)
    return blurred[pixels[..., 1], pixels[..., 0]]
