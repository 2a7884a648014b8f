"""The real table: which photos show it, and where the board's cells lie in them, going by the built work."""

from typing import NamedTuple

import numpy as np

from models.arrays import Points
from pipeline.board import Cell
from pipeline.core.table import Group, Photo
from pipeline.guidance.patches import is_laid, patches
from pipeline.puzzle import Puzzle

CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def table_photos(puzzle: Puzzle) -> dict[int, Photo]:
    """By index. Past ones are left out, and so is a photo of the lid alone, which has become the picture."""
    with_card = {group.photo_id for group in puzzle.groups} | {card.photo_id for card in puzzle.unread}

    def is_lid(index: int, photo: Photo) -> bool:
        if puzzle.picture is None or photo.data != puzzle.picture.data:
            return False
        has_pieces = any(piece.photo == index for piece in puzzle.pieces)
        return not has_pieces and photo.id not in with_card

    return {index: photo for index, photo in enumerate(puzzle.photos) if not photo.past and not is_lid(index, photo)}


def photo_numbers(puzzle: Puzzle) -> dict[int, int]:
    """By index, what each is called. They count from 1, and the lid has none."""
    return {index: number for number, index in enumerate(table_photos(puzzle), 1)}


class Gap(NamedTuple):
    photo: int  # an index
    corners: Points  # (4, 2), in the photo's pixels
    group: Group  # whose lattice places it


class Gaps:
    """Each group has its own lattice, since it may lie anywhere. A cell belongs beside the one that it touches."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._photos = {photo.id: index for index, photo in enumerate(puzzle.photos)}
        self.patches = patches(puzzle)
        moved = [patch for patch in self.patches if is_laid(puzzle, patch)]  # they are no longer where they were seen
        self._cells = {group: np.array(group.cells) for group in puzzle.groups if group.placed and group not in moved}

    def of_cell(self, cell: Cell, clicked: tuple[Cell, Group] | None) -> Gap | None:
        """Where it was `clicked`, if it was. None if no built work is near enough, or no photo shows the place."""
        if clicked and clicked[0] == cell and clicked[1] in self._cells:
            return self.beside(*clicked)
        ranked = [(rank, group) for group in self._cells if (rank := self._rank(group, cell))]
        for _, group in sorted(ranked, key=lambda each: each[0]):
            index = self._photos[group.photo_id]
            photo = self._puzzle.photos[index]
            gap = self.beside(cell, group)
            middle = gap.corners.mean(axis=0)
            if not photo.past and (middle >= 0).all() and (middle < photo.size).all():
                return gap
        return None

    def at(self, photo: int, x: float, y: float) -> tuple[Cell, Group] | None:
        """The open cell under a point of a photo, and the group that it lies beside."""
        puzzle = self._puzzle
        found = []
        for group in self._cells:
            cell = group.lattice.cell_at(x, y)
            is_open = puzzle.board.grid.holds(*cell) and cell not in puzzle.constraints.filled
            if self._photos[group.photo_id] == photo and is_open and self._rank(group, cell):
                found.append(((self._steps(group, cell), -group.count), cell, group))
        return min(found, key=lambda each: each[0])[1:] if found else None

    def built_at(self, photo: int, x: float, y: float) -> tuple[Group, Cell] | None:
        """The group under a point of a photo, and the cell of its lattice."""
        for group in self._puzzle.groups:
            if self._photos[group.photo_id] == photo:
                cell = group.lattice.cell_at(x, y)
                if cell in group.lattice.cells and (not group.placed or cell in self._puzzle.constraints.filled):
                    return group, cell
        return None

    def beside(self, cell: Cell, group: Group) -> Gap:
        return Gap(self._photos[group.photo_id], group.lattice.in_photo(CELL_CORNERS + cell[::-1]), group)

    def _rank(self, group: Group, cell: Cell) -> tuple[bool, int] | None:
        """Lower is better. A lattice holds within its group's bounds, and about as far beyond as the group is wide."""
        cells = self._cells[group]
        steps = self._steps(group, cell)
        inside = ((cells.min(axis=0) <= cell) & (cell <= cells.max(axis=0))).all()
        return (steps > 1, -group.count) if inside or steps <= group.count**0.5 else None

    def _steps(self, group: Group, cell: Cell) -> int:
        return int(np.abs(self._cells[group] - cell).sum(axis=1).min())
