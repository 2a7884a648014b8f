"""The corners of a grid's pieces, however blunt: they lie where the pieces meet, once they are together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline.assembly.free.joins import Steps
from pipeline.assembly.free.settings import FREE
from pipeline.board import Board
from pipeline.core.evidence import Evidence
from pipeline.geometry.outlines import mapped
from pipeline.geometry.shape import with_corners
from pipeline.piece import FLAT, Piece

CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2  # of a cell, whose column and row are a complex number
SIDES = np.array([-1j, 1, 1j, -1])  # to the cell beyond the side that begins at each
MEETING_STEPS = 3


def cornered_by_neighbours(
    pieces: Sequence[Piece], evidence: Evidence, board: Board, islands: Sequence[Steps]
) -> dict[int, Piece]:
    """By id, the pieces of these islands, with the corners that their neighbours show. `pieces` are the evidence's."""
    cut = evidence.free
    assert cut is not None
    index_of = {piece.id: index for index, piece in enumerate(pieces)}
    cornered = {}
    for cells in map(_cells, islands):
        rims = {i: board.places[i].at + board.places[i].spin * cut.outlines[index_of[i]] for i in cells}
        taken = np.array(list(cells.values()))
        is_whole = len(cells) == len(pieces) == (np.ptp(taken.real) + 1) * (np.ptp(taken.imag) + 1)
        for piece_id, on_board in _corners(cells, rims, board).items():
            place = board.places[piece_id]
            piece = pieces[index_of[piece_id]]
            to_photo = np.linalg.inv(cut.levels[index_of[piece_id]])
            corners = mapped(to_photo, (on_board - place.at) / place.spin) + piece.face[0]
            if _distances(piece, corners).min(axis=0).max() > FREE.same_corner * piece.face[1] ** 0.5:
                piece = with_corners(piece, np.column_stack([corners.real, corners.imag]))
            if is_whole:
                is_outer = ~np.isin(cells[piece_id] + SIDES, taken)
                piece = _with_frame(piece, is_outer[_distances(piece, corners).argmin(axis=1)])
            cornered[piece_id] = piece
    return cornered


def _distances(piece: Piece, points: Array) -> Array:
    """(its corners, points)"""
    return np.abs((piece.corners @ np.array([1, 1j]))[:, None] - points)


def _with_frame(piece: Piece, is_outer: Array) -> Piece:
    """The edge of a shaped puzzle bulges as a tab does, but it has no neck."""
    sides = piece.sides @ np.array([1, 1j])
    along = ((sides - sides[:, :1]) / (sides[:, -1:] - sides[:, :1])).real
    necks = (np.maximum.accumulate(along, axis=1) - along).max(axis=1)
    kinds = piece.kinds.copy()
    kinds[is_outer & (necks < FREE.least_neck)] = np.eye(3)[FLAT]
    return replace(piece, kinds=kinds)


def _cells(steps: Steps) -> dict[int, complex]:
    """Of the pieces that rows and columns join to the first."""
    angles = np.angle(steps.step) - np.angle(steps.harmonic(4)) / 4
    quarters = np.round(angles / (np.pi / 2)).astype(int)
    is_square = np.abs(angles - quarters * np.pi / 2) < FREE.most_askew
    reached = [int(steps.own[0])]
    cells = {reached[0]: 0j}
    for own in reached:
        for row in np.flatnonzero(is_square & (steps.own == own)):
            if (other := int(steps.other[row])) not in cells:
                cells[other] = cells[own] + 1j ** int(quarters[row])
                reached.append(other)
    return cells


def _corners(cells: Mapping[int, complex], rims: Mapping[int, Array], board: Board) -> dict[int, Array]:
    """On the board. Nothing unless the cells span two rows and two columns."""
    design = np.array([[cell.real, cell.imag, 1] for cell in cells.values()])
    (across, down, _), _, rank, _ = np.linalg.lstsq(design, np.array([board.places[i].at for i in cells]))
    if rank < 3:
        return {}
    guesses: dict[complex, dict[int, complex]] = defaultdict(dict)
    for piece_id, cell in cells.items():
        for corner in CORNERS:
            guesses[cell + corner][piece_id] = board.places[piece_id].at + corner.real * across + corner.imag * down
    points = {}
    for node, by_piece in guesses.items():
        points[node] = np.mean(list(by_piece.values()))
        for _ in range(MEETING_STEPS):
            points[node] = np.mean([rims[i][np.abs(rims[i] - points[node]).argmin()] for i in by_piece])
    return {piece_id: np.array([points[cell + corner] for corner in CORNERS]) for piece_id, cell in cells.items()}
