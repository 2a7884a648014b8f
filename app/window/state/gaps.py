"""Where the board's cells lie on the real table, going by the built work in its latest photos."""

from typing import NamedTuple

import numpy as np

from models.arrays import Points
from pipeline.board import Cell
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle

CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Gap(NamedTuple):
    photo: int  # an index
    corners: Points  # (4, 2), in the photo's pixels


class Gaps:
    """Each group has its own lattice, since it may lie anywhere. A cell belongs beside the one that it touches."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._photos = {photo.id: index for index, photo in enumerate(puzzle.photos)}
        self._cells = {group: np.array(group.cells) for group in puzzle.groups if group.placed}

    def of_cell(self, cell: Cell) -> Gap | None:
        """None if no built work is near enough to tell, or the place is outside the photos."""
        ranked = [(rank, group) for group in self._cells if (rank := self._rank(group, cell))]
        for _, group in sorted(ranked, key=lambda each: each[0]):
            index = self._photos[group.photo_id]
            photo, gap = self._puzzle.photos[index], self._gap(group, cell)
            middle = gap.corners.mean(axis=0)
            if not photo.past and (middle >= 0).all() and (middle < photo.size).all():
                return gap
        return None

    def at(self, photo: int, x: float, y: float) -> tuple[Cell, Gap] | None:
        """The open cell under a point of a photo."""
        puzzle, found = self._puzzle, []
        for group in self._cells:
            cell = group.lattice.cell_at(x, y)
            is_open = puzzle.board.grid.holds(*cell) and cell not in puzzle.constraints.filled
            if self._photos[group.photo_id] == photo and is_open and (rank := self._rank(group, cell)):
                found.append((rank, cell, self._gap(group, cell)))
        return min(found, key=lambda each: each[0])[1:] if found else None

    def built_at(self, photo: int, x: float, y: float) -> tuple[Group, Cell] | None:
        """The group under a point of a photo, and the cell of its lattice."""
        for group in self._puzzle.groups:
            if self._photos[group.photo_id] == photo:
                cell = group.lattice.cell_at(x, y)
                if cell in group.lattice.cells and (not group.placed or cell in self._puzzle.constraints.filled):
                    return group, cell
        return None

    def _gap(self, group: Group, cell: Cell) -> Gap:
        return Gap(self._photos[group.photo_id], group.lattice.in_photo(CELL_CORNERS + cell[::-1]))

    def _rank(self, group: Group, cell: Cell) -> tuple[bool, int] | None:
        """Lower is better. A lattice holds within its group's bounds, and about as far beyond as the group is wide."""
        cells = self._cells[group]
        steps = int(np.abs(cells - cell).sum(axis=1).min())
        inside = ((cells.min(axis=0) <= cell) & (cell <= cells.max(axis=0))).all()
        return (steps > 1, -group.count) if inside or steps <= group.count**0.5 else None
