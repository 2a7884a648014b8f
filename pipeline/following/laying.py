"""Which of the pieces that are no longer loose have joined the built work."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeline.assembly import assemble_within
from pipeline.board import SURE, Cell, Grid, Spot
from pipeline.core.constraints import Constraints
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group, UnreadCard
from pipeline.geometry.warps import SQUARE
from pipeline.matching.cells.signals import measure
from pipeline.matching.frame import Frame, Registration
from pipeline.matching.free.queries import FreeQueries
from pipeline.matching.free.search import locate_freely
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

SAME_PRINT = 0.9  # the strength from which a piece is seen in a group


def laid_by_picture(puzzle: Puzzle, unseen: Collection[int], built_before: Collection[Cell], job: Job) -> Puzzle:
    """`unseen` pieces take the cells that the loose ones leave, and are laid if those are newly built.

    One that the person pinned keeps its cell. One that they put in the tray leaves it only for a cell that is sure.
    """
    board = puzzle.board
    held = puzzle.constraints
    unseen = {i for i in unseen if not (i in board.laid and i in held.held)}
    if not unseen:
        return puzzle
    others = {i: spot for i, spot in board.spots.items() if i not in unseen}
    around = Constraints(others | dict(held.fixed), held.withheld - unseen, held.bans, frozenset(built_before))
    trial = assemble_within(replace(puzzle.evidence, tokens=None), board, around, job)
    filled = held.filled
    built_in = {i: spot for i, spot in trial.spots.items() if i in unseen and spot.row_col in filled}
    laid = {i: spot for i, spot in built_in.items() if i not in held.withheld or trial.is_sure(i)}
    return replace(puzzle, board=replace(board, spots={**board.spots, **laid}, laid=board.laid.union(laid)))


def laid_by_print(puzzle: Puzzle, unseen: Sequence[Piece], job: Job) -> Puzzle:
    """With no picture, each group's own photo serves as one. A group goes where its pieces were on the main board."""
    patches = Patches.of(unseen if puzzle.groups else (), job)
    groups = []
    board = puzzle.board
    for group in puzzle.groups:
        members = _members(puzzle, group, unseen, patches, job) if unseen else {}
        board = replace(board, laid=board.laid.union(members))
        if (move := _agreed_move(group, members, puzzle)) is not None:
            lattice = group.lattice.moved(*move)
            spots = {}
            for piece_id, spot in members.items():
                cell = lattice.cell_at(*group.lattice.in_photo(centres_of([spot.row_col]))[0])
                spots[piece_id] = Spot(*cell, (spot.turn + move[1]) % 4)
            free = {i: spot for i, spot in board.spots.items() if spot.island or spot.row_col not in lattice.cells}
            board = replace(
                board, spots=free | spots, pins=board.pins - (board.spots.keys() - free.keys() - spots.keys())
            )
            group = replace(group, lattice=lattice, placed=True, confidence=SURE)
        groups.append(group)
    return replace(puzzle, groups=tuple(groups), board=board)


def laid_freely(puzzle: Puzzle, unseen: Sequence[Piece], job: Job) -> Puzzle:
    """With no grid, the new photos serve as pictures. A piece is laid if it is seen in card that is not loose."""
    unseen = [piece for piece in unseen if piece.id not in puzzle.board.laid]
    laid = set(puzzle.board.laid)
    for index, photo in enumerate(puzzle.photos):
        cards: list[Group | UnreadCard] = [*puzzle.groups, *puzzle.unread]
        rings = [card.outlines[0].astype(np.float32) for card in cards if card.photo_id == photo.id]
        if not (unseen and rings):
            continue
        areas = [piece.face[1] for piece in puzzle.table.pieces_in(index)]
        area = np.mean(areas) if areas else sum(map(cv2.contourArea, rings)) / (len(unseen) + len(laid))
        low = np.concatenate(rings).min(axis=0)
        extent = np.concatenate(rings).max(axis=0) - low
        frame = Frame((low + SQUARE * extent) / photo.size, tuple(extent / area**0.5))
        queries = FreeQueries.of(unseen, False, job)
        seen = locate_freely(queries, Picture.of(photo), frame, job)
        points = frame.in_picture(seen.poses[:, :, 2]) * photo.size
        for piece, point, strength in zip(unseen, points.tolist(), seen.fits, strict=True):
            if strength > SAME_PRINT and any(cv2.pointPolygonTest(ring, point, False) > 0 for ring in rings):
                laid.add(piece.id)
    return replace(puzzle, board=replace(puzzle.board, laid=frozenset(laid)))


def _members(puzzle: Puzzle, group: Group, pieces: Sequence[Piece], patches: Patches, job: Job) -> dict[int, Spot]:
    """Those that are seen in the group, in its own rows and columns."""
    photo = puzzle.table.photo_of(group)
    lattice = group.lattice
    grid = Grid(*np.add(lattice.top_left, lattice.extent).tolist())
    corners = lattice.in_photo(SQUARE * grid[::-1])
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    where = Registration.of(corners / photo.size, grid, (top + bottom) / grid.cols / ((left + right) / grid.rows))
    photos = np.array([piece.photo for piece in pieces])
    signals = measure(patches, np.zeros((len(pieces), 4), np.float32), photos, Picture.of(photo), where, job)
    choices = signals.shortlist[np.arange(len(pieces)), signals.aligned.strength.argmax(axis=1)]
    best: dict[Cell, tuple[int, Spot]] = {}
    for index in np.argsort(signals.fit):
        turn, row, col = map(int, np.unravel_index(choices[index], (4, *grid)))
        if signals.fit[index] > SAME_PRINT and (row, col) in lattice.cells:
            best[row, col] = pieces[index].id, Spot(row, col, turn)
    return dict(best.values())


def _agreed_move(group: Group, members: dict[int, Spot], puzzle: Puzzle) -> tuple[Cell, int] | None:
    """The top-left bound and the turns that put most of the members where they were."""
    votes = Counter[tuple[Cell, int]]()
    grid = puzzle.board.grid
    for piece_id, own in members.items():
        if (spot := puzzle.board.spots.get(piece_id)) and not spot.island:
            turns = (spot.turn - own.turn) % 4
            row, col = group.lattice.moved((0, 0), turns).cell_at(*group.lattice.in_photo(centres_of([own.row_col]))[0])
            votes[(spot.row - row, spot.col - col), turns] += 1
    for move, count in votes.most_common(1):
        if count > max(1, len(members) / 2) and all(grid.holds(*cell) for cell in group.lattice.moved(*move).cells):
            return move
    return None
