"""Which known piece each new sighting shows, though all of them may have been moved and turned since."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Array
from models.tiling.shortlist import ranked_columns
from pipeline.core.shortlists import batches
from pipeline.core.table import Photo, Table
from pipeline.identity.likeness import UNLIKE, Looks, Pairs, likely_pairs, likeness, print_fit
from pipeline.identity.overlaps import in_overlap
from pipeline.matching.patches import Patches
from pipeline.piece import Piece
from pipeline.puzzle import SecondShot
from pipeline.system.job import Job

OTHER_SHAPE = 0.015  # the distance in sides to the most alike of other outlines, where no two are cut the same
TRACING = 0.002  # sides: the least error in that
SHAPE_ODDS, SHAPE_RANGE = 7.0, (-4, 7)  # log-odds for each e-fold nearer than that
CHANCE_PRINT, PRINT_ODDS, PRINT_RANGE = 0.6, 8.0, (-4, 14)  # a strength, and log-odds for each unit beyond it
TEXTURES = (1.0, 4.0)  # from a piece whose print says nothing, to one whose print must be found again
COLOUR_SPREAD = 25.0  # Lab units, from one day's light to another's
PRIOR = -1.5  # log-odds of a pair among the few that look most alike


def recognise(new: Looks, known: Looks, report: Callable[[], None]) -> dict[int, SecondShot]:
    """By the new sighting's id. No known piece is given twice."""
    found: dict[int, SecondShot] = {}
    allowed, prior, level = np.ones((len(new.pieces), len(known.pieces)), bool), PRIOR, None
    for _ in range(2):
        if not allowed.any():
            break
        pairs = likely_pairs(new, known, allowed, report)
        odds, level = _odds(new, known, pairs, level, report)
        for own, other, turn in _best_matching(pairs, odds + prior, allowed.shape):
            found[new.pieces[own].id] = SecondShot(known.pieces[other].id, -turn % 4)
            allowed[own], allowed[:, other] = False, False
        # Where nearly all were known, the last few are known by elimination, however badly they show.
        prior = np.log((len(found) + 1) / (allowed.sum() + 1)).clip(PRIOR, 4)
    return found


def _odds(
    new: Looks, known: Looks, pairs: Pairs, level: float | None, report: Callable[[], None]
) -> tuple[Array, float]:
    """With the distance at which an outline says nothing: it is less where a die cuts many pieces alike."""
    alike = likeness(new, known, pairs, report)
    if level is None:
        rows, measured = pairs.new[alike.distance < UNLIKE], alike.distance[alike.distance < UNLIKE]
        rivals = [np.sort(own)[1] for row in set(rows) if len(own := measured[rows == row]) > 1]
        level = min(OTHER_SHAPE, 0.8 * float(np.median(rivals))) if rivals else OTHER_SHAPE
    shape = (SHAPE_ODDS * np.log((level + TRACING) / (alike.distance + TRACING))).clip(*SHAPE_RANGE)
    texture = np.maximum(new.patches.texture[pairs.new], known.patches.texture[pairs.known])
    printed = (PRINT_ODDS * (alike.strength - CHANCE_PRINT)).clip(*PRINT_RANGE)
    printed = np.where(printed > 0, printed, printed * np.interp(texture, TEXTURES, (0, 1)))
    change = new.patches.colours[pairs.new] - known.patches.colours[pairs.known]
    colour = np.square(change).sum(axis=1) / COLOUR_SPREAD**2
    return shape + printed - np.log1p(colour), level


def _best_matching(pairs: Pairs, odds: Array, shape: tuple[int, ...]) -> list[tuple[int, int, int]]:
    table, turns, rising = np.zeros(shape, np.float32), np.zeros(shape, np.int8), np.argsort(odds)
    at = pairs.new[rising], pairs.known[rising]  # so that the best turn of a pair is written last
    table[at], turns[at] = odds[rising].clip(0), pairs.turn[rising]
    rows, cols = linear_sum_assignment(table, maximize=True)
    return [(row, col, int(turns[row, col])) for row, col in zip(rows, cols, strict=True) if table[row, col] > 0]


def second_shots(
    table: Table, known: Mapping[int, SecondShot], patches: Callable[[], Patches], job: Job
) -> dict[int, SecondShot]:
    """By id, each piece that another photo shows too, under a lower number. Those that are `known` stay linked."""
    found = {}
    if len({piece.photo for piece in table.pieces}) > 1:
        found = _repeats(table.pieces, patches(), table.photos, job)
    links: dict[int, SecondShot] = {}
    for piece_id, shot in sorted((found | dict(known)).items()):
        earlier = links.get(shot.of)  # a third shot may have been likened to the second
        links[piece_id] = SecondShot(earlier.of, (earlier.first_side + shot.first_side) % 4) if earlier else shot
    return links


SAME_SHAPE = 0.035  # root mean square distance between outlines, in sides
SAME_PRINT = 1.3  # strength of the correlation in fine detail; one die cuts many pieces alike, so shape is not enough
SIMILAR_PRINT, PLAIN, SAME_COLOUR = 0.6, 4.0, 20.0  # for look-alikes: a strength; or else a texture and Lab units
LAB_PER_SIDE = 1500  # the difference in mean colour that counts as much as a side's length in shape
NEIGHBOURS = 9  # outlines compared with each piece, its own four turns among them
FEW_PIECES = 8  # in a photo, beyond which a lone likeness is put down to chance


def _repeats(pieces: Sequence[Piece], patches: Patches, photos: Sequence[Photo], job: Job) -> dict[int, SecondShot]:
    """By id, each piece that another photo shows too, under a lower number."""
    outlines = np.array([piece.sides[:, 2::4] for piece in pieces]) @ np.array([1, 1j])
    frames = np.array([(complex(*p.center), p.size * np.exp(1j * np.radians(p.tilt))) for p in pieces])
    square = (outlines - frames[:, 0, None, None]) / frames[:, 1, None, None]
    turned = np.stack([np.roll(square, turn, axis=1) * 1j**turn for turn in range(4)], axis=1)
    shapes = turned.reshape(4 * len(pieces), -1).view(float) / np.sqrt(square[0].size)
    # Plain tiles all have one shape, so colour helps to choose whom to compare.
    colours = patches.colours
    features = np.hstack([shapes, np.repeat(colours, 4, axis=0) / LAB_PER_SIDE])
    photo_of, ids = np.array([(piece.photo, piece.id) for piece in pieces]).T
    nearest = _nearest(features[::4], features, job)
    alike = np.linalg.norm(shapes[::4, None] - shapes[nearest], axis=2) < SAME_SHAPE
    may_repeat = (photo_of[nearest // 4] != photo_of[:, None]) & (ids[nearest // 4] > ids[:, None])
    found: dict[Piece, SecondShot] = {}
    look_alikes: dict[tuple[int, int], list[tuple[Piece, Piece]]] = defaultdict(list)
    for first, rank in np.argwhere(alike & may_repeat).tolist():
        job.check()
        later, turn = divmod(int(nearest[first, rank]), 4)
        piece, other, fit = pieces[first], pieces[later], print_fit(patches, patches, later, first, turn)
        if fit.detail[0] > SAME_PRINT:
            found.setdefault(other, SecondShot(piece.id, -turn % 4))
        same_colour = np.linalg.norm(colours[first] - colours[later]) < SAME_COLOUR
        if fit.strength[0] > SIMILAR_PRINT or (same_colour and patches.texture[[first, later]].max() < PLAIN):
            look_alikes[piece.photo, other.photo].append((piece, other.with_first_side(-turn % 4)))
    # A die that is the same upside down cuts twins, and now and then a border stripe gives both the same print.
    held, repeated = (Counter(piece.photo for piece in some) for some in (pieces, found))
    shots = {p.id: shot for p, shot in found.items() if repeated[p.photo] > 1 or held[p.photo] <= FEW_PIECES}
    # Where the print cannot tell, it takes several look-alikes that lie the same way in both photos.
    for both, pairs in look_alikes.items():
        firsts, seconds = ([piece for piece in pieces if piece.photo == photo] for photo in both)
        shots = in_overlap(pairs, firsts, seconds, photos[both[0]]) | shots
    return shots


def _nearest(asked: Array, features: Array, job: Job) -> Array:
    """(asked, NEIGHBOURS) indices, nearest first. In so many dimensions, a product of matrices beats a tree."""
    asked, features, nearest = asked.astype(np.float32), features.astype(np.float32), []
    halves = np.square(features).sum(axis=1) / 2
    for rows in batches(len(asked), len(features)):
        job.check()
        nearest.append(ranked_columns(asked[rows] @ features.T - halves, NEIGHBOURS))
    return np.concatenate(nearest)
