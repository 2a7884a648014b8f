"""Pieces that appear in two photos."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import ranked_columns
from pipeline.core.shortlists import batches
from pipeline.identity.likeness import print_fit
from pipeline.identity.overlaps import counted_once, in_overlap
from pipeline.matching.patches import Patches
from pipeline.piece import Piece
from pipeline.puzzle import Aside, Photo, Puzzle, SecondShot
from pipeline.system.job import Job

SAME_SHAPE = 0.035  # root mean square distance between outlines, in sides
SAME_PRINT = 1.3  # strength of the correlation in fine detail; one die cuts many pieces alike, so shape is not enough
SIMILAR_PRINT, PLAIN, SAME_COLOUR = 0.6, 4.0, 20.0  # for look-alikes: a strength; or else a texture and Lab units
LAB_PER_SIDE = 1500  # the difference in mean colour that counts as much as a side's length in shape
NEIGHBOURS = 9  # outlines compared with each piece, its own four turns among them
FEW_PIECES = 8  # in a photo, beyond which a lone likeness is put down to chance


def link_second_shots(
    puzzle: Puzzle, job: Job | None = None, patches: Callable[[], Patches] | None = None, *, search: bool = True
) -> Puzzle:
    """Tie each second shot to its piece, and set it aside. `patches` gives those of all the pieces."""
    if not puzzle.picture:  # which would say what cells each group fills
        puzzle = _with_groups_once(puzzle)
    if len({piece.photo for piece in puzzle.pieces}) < 2 and not puzzle.second_shots:
        return puzzle
    job, found = job or Job(), {}
    if search:
        own = patches() if patches else Patches.of(puzzle.pieces, job)
        found = second_shots(puzzle.pieces, own, puzzle.photos, job)
    links: dict[int, SecondShot] = {}
    for piece_id, shot in sorted((found | dict(puzzle.second_shots)).items()):  # a link once made lasts
        earlier = links.get(shot.of)  # a third shot may have been likened to the second
        links[piece_id] = SecondShot(earlier.of, (earlier.first_side + shot.first_side) % 4) if earlier else shot
    return replace(puzzle, second_shots=links, aside=dict.fromkeys(links, Aside.DUPLICATE) | dict(puzzle.aside))


def _with_groups_once(puzzle: Puzzle) -> Puzzle:
    now = [g for g in puzzle.groups if not (g.placed or puzzle.photos[puzzle.photo_index(g.photo_id)].past)]
    if len(now) < 2:
        return puzzle
    once = counted_once(puzzle, sorted(now, key=lambda group: -group.count))
    groups = sorted([*once, *(group for group in puzzle.groups if group not in now)], key=lambda group: group.id)
    return replace(puzzle, groups=tuple(groups), highest_group_id=puzzle.next_group_id - 1)


def second_shots(pieces: Sequence[Piece], patches: Patches, photos: Sequence[Photo], job: Job) -> dict[int, SecondShot]:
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
