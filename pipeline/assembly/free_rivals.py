"""Second opinions on a free cut's board: other places for a piece, pieces for a hole, and where a moved piece fits."""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.free.odds import Judge, are_same
from pipeline.board import Place
from pipeline.core.free_cut import POSES_PER_PLACE, RIM_POINTS, FreeCut, Poses
from pipeline.core.layout import Hole
from pipeline.geometry.contact import poses_on
from pipeline.geometry.stretches import MateFinder
from pipeline.puzzle import Puzzle

# Lengths are in board units.
SAME_PLACE = 0.5  # within which two poses of a piece are one answer
HOLE_REACH = 0.7  # from a hole's point to the centroid of a piece that would cover it
NEAR = 2.2  # from a piece to those that it might meet
CLOSED_GAP = 0.05  # between two outlines that meet
MATES_KEPT = 4  # for each open stretch
LEAST_DOUBT = 0.001
SNAP_ODDS = 6.0  # from which a fit is worth snapping to


class Fitter:
    """It depends on the evidence alone, so it outlasts every correction."""

    def __init__(self, cut: FreeCut) -> None:
        self.judge = Judge(cut)

    @cached_property
    def _finder(self) -> MateFinder:
        return MateFinder(self.judge.rims)

    def offers(self, loose: Array, placed: Poses, in_picture: bool) -> Poses:
        """Rough poses of the `loose` pieces: those that the picture lists, and those beside the placed pieces."""
        picture = self.judge.picture
        rims = self.judge.rims
        listed = picture.poses.take(np.isin(picture.poses.piece, loose)) if picture and in_picture else Poses.none()
        if not len(placed.piece):
            return listed
        contacts, _ = rims.near(placed, placed)
        is_covered = np.zeros((len(placed.piece), RIM_POINTS), bool)
        np.logical_or.at(is_covered, contacts.mover, rims.gaps(placed, contacts, stride=1).widths < CLOSED_GAP)
        return Poses.joined(listed, self._finder.mates(placed, ~is_covered, loose, MATES_KEPT)[0])


@lru_cache(maxsize=2)  # the puzzle's, and that of a piece in the hand
def _fitter(cut: FreeCut) -> Fitter:
    return Fitter(cut)


def other_places(puzzle: Puzzle, piece_id: int, count: int) -> list[tuple[Place, float]]:
    """Places on the main board for a piece, best first and its own among them, each with its chance."""
    if piece_id not in puzzle.evidence.ids:
        return []
    offers = _offers(puzzle)
    return _ranked(puzzle, piece_id, offers.take(offers.piece == puzzle.evidence.ids.index(piece_id)))[:count]


def pieces_for_hole(puzzle: Puzzle, hole: Hole, count: int) -> list[tuple[int, Place, float]]:
    """Best first: the id, where it would lie, and the chance that it belongs there."""
    offers = _offers(puzzle)
    point = complex(hole.x, hole.y)
    found = []
    for index in np.unique(offers.piece[np.abs(offers.at - point) < HOLE_REACH]):
        piece_id = puzzle.evidence.ids[index]
        here = (each for each in other_places(puzzle, piece_id, len(offers.piece)) if _covers(each[0], point))
        if best := next(here, None):
            found.append((piece_id, *best))
    return sorted(found, key=lambda each: -each[2])[:count]


def snapped(
    puzzle: Puzzle, piece_id: int, place: Place, staying: Mapping[int, Place], reach: float, degrees: float
) -> Place | None:
    """The best fit within that distance and turn of a place, to the `staying` pieces and the picture."""
    evidence = puzzle.evidence
    if evidence.free is None or piece_id not in evidence.ids:
        return None
    fitter = _fitter(evidence.free)
    index = evidence.ids.index(piece_id)
    around = poses_on(place.island, staying, evidence.ids)
    around = around.take(np.abs(around.at - place.at) < NEAR + reach)

    def is_within(poses: Poses) -> Array:
        turns = np.abs(np.angle(poses.spin / place.spin))
        return (np.abs(poses.at - place.at) < reach) & (turns <= math.radians(degrees))

    offers = fitter.offers(np.array([index]), around, in_picture=not place.island)
    offers = Poses.joined(offers.take(is_within(offers)), poses_on(place.island, {piece_id: place}, evidence.ids))
    offers = fitter.judge.weighed(offers, around)
    offers = offers.take(is_within(offers) & (offers.odds > SNAP_ODDS))
    if not len(offers.piece):
        return None
    best = offers.odds.argmax()
    return Place.of(offers.at[best], offers.spin[best], place.island)


def _covers(place: Place, point: complex) -> bool:
    return abs(place.at - point) < HOLE_REACH


@lru_cache(maxsize=2)
def _offers(puzzle: Puzzle) -> Poses:
    """For the pieces in doubt, what the sure ones leave room for. For the sure ones, what the picture lists."""
    cut = puzzle.evidence.free
    ids = puzzle.evidence.ids
    if cut is None or not ids:
        return Poses.none()
    board = puzzle.board
    sure = {i: place for i, place in board.places.items() if board.is_sure(i) and not place.island}
    firm = poses_on(0, sure, ids)
    listed = cut.picture.poses.take(np.isin(cut.picture.poses.piece, firm.piece)) if cut.picture else Poses.none()
    loose = np.setdiff1d(np.arange(len(ids)), firm.piece)
    if not len(loose):
        return listed
    fitter = _fitter(cut)
    return Poses.joined(listed, fitter.judge.weighed(fitter.offers(loose, firm, in_picture=True), firm))


def _ranked(puzzle: Puzzle, piece_id: int, offers: Poses) -> list[tuple[Place, float]]:
    """A piece's own place keeps its confidence, and the rest is shared out."""
    board = puzzle.board
    own = poses_on(0, board.places, [piece_id])._replace(piece=offers.piece[:1]) if len(offers.piece) else Poses.none()
    if len(own.at):
        offers = offers.take(~are_same(offers, own)[:, 0])
    for banned_id, x, y in board.place_bans:
        if banned_id == piece_id:
            offers = offers.take(np.abs(offers.at - complex(x, y)) > SAME_PLACE)
    kept: list[int] = []
    for index in np.argsort(-offers.odds).tolist():
        if (np.abs(offers.at[kept] - offers.at[index]) > SAME_PLACE).all():
            kept.append(index)
    offers = offers.take(np.array(kept, int))

    doubt = max(1 - board.confidence.get(piece_id, 0), LEAST_DOUBT)
    chances = doubt * np.exp(offers.odds - logsumexp([*offers.odds, _unlisted_odds(puzzle, piece_id)]))
    ranked = [
        (Place.of(at, spin), float(chance)) for at, spin, chance in zip(offers.at, offers.spin, chances, strict=True)
    ]
    place = board.places.get(piece_id)
    if place and not place.island:
        ranked.append((place, board.confidence.get(piece_id, 0)))
    return sorted((each for each in ranked if each[1] > 0), key=lambda each: -each[1])


def _unlisted_odds(puzzle: Puzzle, piece_id: int) -> float:
    """Of all the poses that nobody has offered the piece."""
    cut = puzzle.evidence.free
    assert cut is not None
    if cut.picture is None:
        return math.log(POSES_PER_PLACE * len(cut.outlines))
    elsewhere = float(cut.picture.elsewhere[puzzle.evidence.ids.index(piece_id)])
    return math.log(POSES_PER_PLACE * math.prod(cut.picture.size)) + elsewhere
