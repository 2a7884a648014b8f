"""Each piece's likeliest poses anywhere in the picture: a coarse correlation at every angle, then a close look."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array
from pipeline.matching.alignment import Fits, align
from pipeline.matching.correlation import Templates
from pipeline.matching.frame import Frame
from pipeline.matching.free.queries import FreeQueries
from pipeline.matching.free.settings import FREE_MATCHING
from pipeline.matching.grid.search import STAGE, Locations, peaks_of
from pipeline.matching.patches import FINE
from pipeline.matching.picture import PAD, Picture
from pipeline.system.job import Job

PIECES_AT_ONCE = 8
PLACES_AT_ONCE = 2000


class Sought(NamedTuple):
    fits: Fits  # each field begins (pieces, places)
    colours: Array  # (pieces, places, 3): the picture's, round about each
    frame_odds: Array  # (pieces, places)


def sought(queries: FreeQueries, picture: Picture, frame: Frame, report: Callable[[int], None]) -> Sought:
    patches = queries.patches
    fine = picture.lab(frame, FINE)
    blurred = cv2.GaussianBlur(fine, (0, 0), FREE_MATCHING.colour_blur * FINE)
    peaks = []
    for index, own in enumerate(_peaks(queries, picture, frame, blurred)):
        report(index)
        peaks.append(own)
    places, turns, zooms = map(np.stack, zip(*peaks, strict=True))
    fits = align(patches, fine, places, turns, lambda _: report(len(patches) - 1), zooms)
    ends = fits.poses[..., 2]
    frame_odds = [
        queries.frame_odds(index, ends[index], frame)[own.astype(int), np.arange(len(own))]
        for index, own in enumerate(turns)
    ]
    return Sought(fits, _colours_at(blurred, ends), np.array(frame_odds))


def locate_freely(queries: FreeQueries, picture: Picture, frame: Frame, job: Job) -> Locations:
    fits = sought(queries, picture, frame, lambda _: job.report(STAGE)).fits
    rows = np.arange(len(queries.pieces))
    best = fits.strength.argmax(axis=1)
    poses = fits.poses[rows, best]
    is_other = np.linalg.norm(fits.poses[..., 2] - poses[:, None, :, 2], axis=2) > 0.5
    strengths = fits.strength[rows, best]
    return Locations(
        frame, poses, 0 * rows, strengths, strengths - fits.strength.max(axis=1, where=is_other, initial=0)
    )


def _peaks(
    queries: FreeQueries, picture: Picture, frame: Frame, blurred: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Each piece's places, turns and zooms. A few pieces get a finer search, and say too little of their own scale."""
    patches = queries.patches
    are_few = len(patches) <= FREE_MATCHING.few_pieces
    px = FREE_MATCHING.fine_search_px if are_few else FREE_MATCHING.search_px
    across, down = (np.arange(0, length * px) / px for length in frame.size)
    places = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    colours = _colours_at(blurred, places)
    zooms = FREE_MATCHING.zooms if are_few else (1,)
    turn_of, zoom_of = np.reshape(np.meshgrid(np.arange(queries.angles) / queries.angles, zooms), (2, -1))
    templates = Templates(patches.turned(turn_of, zoom_of), px, detail=True)
    turn_of = np.add.outer(turn_of, np.arange(4)).ravel()
    zoom_of = zoom_of.repeat(4)
    count = max(FREE_MATCHING.aligned, min(FREE_MATCHING.most_alignments // len(patches), 2 * len(places) // px**2))

    lab = picture.lab(frame, px, detail=True)
    batches = (
        [templates.correlate_everywhere(lab, places)] if are_few else _correlated(templates, lab, places, len(turn_of))
    )
    for index, scores in enumerate(
        chain.from_iterable(each.reshape(-1, len(turn_of), len(places)) for each in batches)
    ):
        if queries.flat[index].any():
            scores += FREE_MATCHING.flat_weight * queries.frame_odds(index, places, frame)[turn_of.astype(int)]
        unlike = np.square((colours - patches.colours[index]) / FREE_MATCHING.colour_spread).sum(axis=1)
        best = scores.max(axis=0) - FREE_MATCHING.colour_weight * np.log1p(unlike)
        peaks = np.array(list(peaks_of(best.reshape(len(down), len(across)), px // 3, count)))
        chosen = scores[:, peaks].argmax(axis=0)
        yield places[peaks], turn_of[chosen], zoom_of[chosen]


def _correlated(templates: Templates, lab: Array, places: Array, per_piece: int) -> Iterator[Array]:
    """(templates, places), for some pieces at a time."""
    windows = np.split(templates.windows(lab, places), range(PLACES_AT_ONCE, len(places), PLACES_AT_ONCE))
    step = PIECES_AT_ONCE * per_piece
    for first in range(0, len(templates.kernels), step):
        yield np.hstack([templates.correlate(part, slice(first, first + step)) for part in windows])


def _colours_at(blurred: Array, places: Array) -> Array:
    pixels = np.clip((places + PAD) * FINE, 0, np.subtract(blurred.shape[1::-1], 1)).astype(int)
    return blurred[pixels[..., 1], pixels[..., 0]]
