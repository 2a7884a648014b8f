"""Built work, cut from its photo and flattened onto its rows and columns."""

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import STEPS, Grid, moved
from pipeline.core.table import Group
from pipeline.images import with_alpha
from pipeline.puzzle import Puzzle
from pipeline.rendering.view import View

TAB_REACH = 0.4  # cells
BLANK_DEPTH = 0.33  # cells: where a blank may lie in an open side
BLANK_HALF_WIDTH = 0.25  # cells
OUTLINED = 0.55  # the share of a cell that the outlines must cover for their blanks to be believed


def render_group(puzzle: Puzzle, group: Group, cell_px: float) -> tuple[Pixels, tuple[float, float]]:
    """RGBA with cells `cell_px` high, and the x and y of its top-left in cells of the group's lattice."""
    view = View.between(*group_bounds(puzzle, group), cell_px, puzzle.cell_aspect)
    return group_in(puzzle, group, view), view.origin


def group_bounds(puzzle: Puzzle, group: Group, margin: float = TAB_REACH) -> tuple[Points, Points]:
    """The x and y of its top-left and bottom-right with a margin, in cells of its lattice."""
    low = np.array(group.lattice.top_left[::-1], float)
    low, high = low - margin, low + group.lattice.extent[::-1] + margin
    if group.placed and puzzle.board.grid.rows:  # nothing sticks out of the frame
        return np.maximum(low, 0), np.minimum(high, puzzle.board.grid[::-1])
    return low, high


def group_in(puzzle: Puzzle, group: Group, view: View) -> Pixels:
    """RGBA, in a view of the group's own lattice."""
    pixels = view.flatten(puzzle.table.photo_of(group), group.lattice.to_photo)
    return with_alpha(pixels, cv2.blur(card_of(group, puzzle.board.grid, view).view(np.uint8) * np.uint8(255), (2, 2)))


def card_of(group: Group, grid: Grid, view: View) -> Array:
    """True on the group. Its outlines give the tabs and blanks, and its cells whatever the outlines missed."""
    outlined = view.filled([group.lattice.in_cells(ring) for ring in group.outlines])
    near = np.zeros_like(outlined)
    bodies = np.zeros_like(outlined)
    cells = set(group.lattice.cells)
    for row, col in cells:
        body = view.box((col, row), (col + 1, row + 1))
        near[view.box((col - TAB_REACH, row - TAB_REACH), (col + 1 + TAB_REACH, row + 1 + TAB_REACH))] = True
        bodies[body] = True
        if not outlined[body].size or outlined[body].mean() < OUTLINED:
            continue
        for step in STEPS:
            neighbour = moved((row, col), step)
            if neighbour not in cells and (not group.placed or grid.holds(*neighbour)):
                bodies[view.notch((row, col), step, BLANK_DEPTH, BLANK_HALF_WIDTH)] = False
    return bodies | (outlined & near)
