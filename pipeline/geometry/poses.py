"""Poses adjusted so that tabs sit in blanks. Each is a 2x3 affine map from a piece's photo to board units."""

from collections.abc import Mapping

import numpy as np

from models.arrays import Array
from pipeline import lazy
from pipeline.board import Board, side_facing
from pipeline.core.grid_layout import GridLayout
from pipeline.piece import FLAT, SIDE_POINTS, Piece
from pipeline.puzzle import Puzzle

SAMPLES = np.linspace(0, SIDE_POINTS - 1, 8).astype(int)  # the points of a side that must meet its mate's
MISFIT = 0.07  # cells between two sides from which they are probably not mates
STIFFNESS = np.array([0.35, 0.35, 0.2])  # against stretching along x and y, and against leaving the cell


def board_aspect(board: Board, pieces: Mapping[int, Piece]) -> float:
    """A cell's width over its height, going by the pieces on the main board: for when there is no picture."""
    placed = [(pieces[i].body, spot.turn) for i, spot in board.spots.items() if not spot.island]
    if not placed:
        return 1.0
    width, height = np.mean([np.roll(body, turn) / np.prod(body) ** 0.5 for body, turn in placed], axis=0)
    return float(width / height)


def is_framed(board: Board, pieces: Mapping[int, Piece]) -> bool:
    """Whether flat sides lie along most of each edge of the main board."""
    layout = GridLayout(board)
    flats: list[list[float]] = [[], [], [], []]
    for piece_id, spot in board.spots.items():
        for direction in layout.frame_sides(piece_id):
            flats[direction].append(pieces[piece_id].kinds[side_facing(direction, spot.turn), FLAT])
    return all(sum(side) > len(side) / 2 for side in flats)


def fit_poses(puzzle: Puzzle) -> dict[int, Array]:
    """The pose of every placed piece. Each may stretch a little, which undoes perspective and a photo's scale."""
    layout = puzzle.layout
    pieces = [puzzle.by_id[piece_id] for piece_id in layout.sites]
    starts = {piece.id: layout.affine(piece, layout.sites[piece.id]) for piece in pieces}
    if puzzle.is_sheet or not pieces or not layout.has_cells:  # assembly has tightened a free cut already
        return starts
    poses = np.array(list(starts.values()))
    points = np.array([piece.sides[:, SAMPLES] for piece in pieces]) @ poses[:, None, :, :2].swapaxes(2, 3)
    points += poses[:, None, None, :, 2]
    middles = points[:, :, 0].mean(axis=1)
    nudges = _nudges(puzzle, points, middles)
    poses[:, :, 2] -= middles
    poses = poses + nudges[:, :, :2] @ poses
    poses[:, :, 2] += middles + nudges[:, :, 2]
    return dict(zip(starts, poses, strict=True))


def _nudges(puzzle: Puzzle, points: Array, middles: Array) -> Array:
    """(pieces, 2, 3): the affine shift about each piece's middle that brings the `points` of mates together."""
    count = len(points)
    basis = np.concatenate([points - middles[:, None, None], np.ones((*points.shape[:3], 1))], axis=3)
    unknowns = np.arange(3 * count).reshape(count, 3)
    a, side_a, b, side_b = puzzle.grid_layout.seams.T
    gaps = points[b, side_b, ::-1] - points[a, side_a]
    terms = np.concatenate([basis[a, side_a], -basis[b, side_b, ::-1]], axis=2)
    joined = np.hstack([unknowns[a], unknowns[b]])
    stiff = lazy.Equations(unknowns, np.tile(np.diag(STIFFNESS), (count, 1, 1)), np.zeros((count, 3)))
    frames = []
    for axis in (0, 1):
        piece, side, line = _frame_sides(puzzle, axis)
        frames.append(lazy.Equations(unknowns[piece], basis[piece, side], line[:, None] - points[piece, side, :, axis]))

    # Sides that do not fit lose their say, so that a wrongly placed piece does not bend its neighbours.
    misfit = gaps - gaps.mean(axis=1, keepdims=True)
    for _ in range(2):
        trust = 1 / (1 + ((misfit**2).sum(axis=2).mean(axis=1) / MISFIT**2) ** 2)
        seams = [lazy.Equations(joined, terms, gaps[..., axis]).weighted(trust) for axis in (0, 1)]
        solved = np.stack([lazy.solve_sparse(3 * count, stiff, seams[axis], frames[axis]) for axis in (0, 1)], axis=1)
        misfit = gaps - terms @ solved[joined]
    return solved.reshape(count, 3, 2).swapaxes(1, 2)


def _frame_sides(puzzle: Puzzle, axis: int) -> tuple[Array, Array, Array]:
    """Piece, side and the frame's coordinate along `axis`, for the flat sides that lie on the frame."""
    lines = {0: 0.0, 2: puzzle.layout.size[1]} if axis else {3: 0.0, 1: puzzle.layout.size[0]}  # by direction
    found = []
    for index, (piece_id, spot) in enumerate(puzzle.board.spots.items()):
        for direction in lines.keys() & puzzle.layout.frame_sides(piece_id):
            side = side_facing(direction, spot.turn)
            if puzzle.by_id[piece_id].kinds[side, FLAT] > 0.5:
                found.append((index, side, lines[direction]))
    table = np.array(found).reshape(-1, 3)
    return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]
