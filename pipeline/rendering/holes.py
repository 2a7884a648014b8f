"""The shape of a missing piece, from what lies round its cell."""

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import STEPS, Cell, moved
from pipeline.puzzle import Puzzle
from pipeline.rendering.groups import TAB_REACH, card_of
from pipeline.rendering.view import View

CELL_PX = 160  # at which a hole is traced
QUICK_CELL_PX = 36  # likewise, for each of the hundreds in an image of the board
LEAST_TAB = 0.13  # cells by which a side that is not straight leaves its line
MARGIN = 0.6  # cells round it
SURE_HOLE = 0.14  # cells from a hole's middle, where no neighbour's tab reaches
SLIVER = 0.08  # cells; a narrower opening is a cut between two neighbours, and no part of the hole
SMOOTHING = 0.012  # cells


def view_round(puzzle: Puzzle, cell: Cell, cell_px: float) -> View:
    low = np.array(cell[::-1], float)
    return View.between(low - MARGIN, low + 1 + MARGIN, cell_px, puzzle.cell_aspect)


def view_of(puzzle: Puzzle, outline: Points, cell_px: float) -> View:
    """Round a hole's outline, whatever the cut."""
    return View.between(outline.min(axis=0) - MARGIN, outline.max(axis=0) + MARGIN, cell_px, puzzle.layout.cell_aspect)


def hole_outline(puzzle: Puzzle, cell: Cell, poses: dict[int, Array]) -> Points:
    """In cells, x first. It runs straight along the frame, and beside a cell whose shape is unknown."""
    view = view_round(puzzle, cell, CELL_PX)
    row, col = cell
    around = {(row + down, col + across) for down in (-1, 0, 1) for across in (-1, 0, 1)} - {cell}
    taken = np.zeros(view.size[::-1], bool)
    known: set[Cell] = set()
    for group in puzzle.groups:  # the newest first
        if cells := around.intersection(group.cells or (), puzzle.constraints.filled) - known:
            pixels = view.flatten(puzzle.table.photo_of(group), group.lattice.to_photo)
            taken |= _built_card(pixels, card_of(group, puzzle.board.grid, view), view, cell, cells)
            known |= cells
    for piece_id, spot in puzzle.board.spots.items():
        if not spot.island and spot.row_col in around - known:
            outline = puzzle.by_id[piece_id].outline @ poses[piece_id][:, :2].T + poses[piece_id][:, 2]
            taken |= view.filled([outline / (puzzle.cell_aspect, 1)])
            known.add((spot.row, spot.col))

    free = np.zeros_like(taken)
    free[_body(view, cell)] = True
    for beside in known:
        if beside[0] == row or beside[1] == col or {(row, beside[1]), (beside[0], col)} <= known:
            free[_body(view, beside)] = True
    free &= _within_reach(view, cell) & ~taken
    return _largest_part(free, view, cell)


def unclear_sides(puzzle: Puzzle, cell: Cell, outline: Points) -> list[int]:
    """Where a hole with tabs or blanks runs straight beside built work: print like the table may have hidden one."""
    points = outline - cell[::-1] - 0.5
    straight = []
    for down, across in STEPS:
        outward = points @ (across, down)
        along = points @ (down, across)
        middle = outward[np.abs(along) < np.minimum(0.3, 0.7 * outward)]
        straight.append(len(middle) > 0 and np.ptp(middle) < LEAST_TAB)
    built = [moved(cell, step) in puzzle.constraints.filled for step in STEPS]
    return [] if all(straight) else [side for side in range(4) if straight[side] and built[side]]


def trace_open_sides(card: Array, pixels: Pixels, view: View, cells: set[Cell], empty: set[Cell]) -> None:
    """Correct a group's `card` beside each empty cell, where nothing will be painted over the table."""
    for hole in sorted(empty):
        beside = cells.intersection(moved(hole, step) for step in STEPS)
        if not beside:
            continue
        window = _body(view, hole, MARGIN)
        near = view.cropped(window)
        small = near.resized(min(1, QUICK_CELL_PX / view.cell[1]))
        colours = cv2.resize(pixels[window], small.size, interpolation=cv2.INTER_AREA)
        coarse = cv2.resize(card[window].view(np.uint8), small.size, interpolation=cv2.INTER_NEAREST).view(bool)
        traced = _built_card(colours, coarse, small, hole, beside).view(np.uint8) * np.uint8(255)
        doubted = np.zeros(near.size[::-1], bool)
        doubted[_body(near, hole)] = True
        for row, col in beside:
            doubted[near.notch((row, col), (hole[0] - row, hole[1] - col), TAB_REACH, 0.3)] = True
        np.copyto(card[window], cv2.resize(cv2.blur(traced, (3, 3)), near.size) > 127, where=doubted)


def _built_card(pixels: Pixels, coarse: Array, view: View, hole: Cell, cells: set[Cell]) -> Array:
    """A group's outlines are too coarse to cut by, so its edge is traced again from the colours of card and table."""
    bare = np.zeros_like(coarse)  # the outlines may run right over a small hole
    bare[_body(view, hole)] = True
    for step in STEPS:
        bare[view.notch(hole, step, 0.3, 0.12)] = False
    labels = np.where(coarse & ~bare, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    own = np.zeros(labels.shape, bool)
    for cell in cells:
        own[_body(view, cell)] = True
    labels[own & (labels == cv2.GC_PR_FGD) & ~_within_reach(view, hole)] = cv2.GC_FGD
    labels[_body(view, hole, SURE_HOLE - 0.5)] = cv2.GC_BGD
    if (labels == cv2.GC_FGD).any() and (labels == cv2.GC_BGD).any():
        cv2.setRNGSeed(0)
        cv2.grabCut(pixels, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    for cell in cells:
        own[_body(view, cell, TAB_REACH)] = True
    return own & np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD))


def _body(view: View, cell: Cell, margin: float = 0) -> tuple[slice, slice]:
    row, col = cell
    return view.box((col - margin, row - margin), (col + 1 + margin, row + 1 + margin))


def _within_reach(view: View, cell: Cell) -> Array:
    """Where a piece can lie: a little beyond its cell all round, and a tab's length at the middle of each side."""
    reach = np.zeros(view.size[::-1], bool)
    reach[_body(view, cell, TAB_REACH / 2)] = True
    for down, across in STEPS:
        x = cell[1] + 0.5 + across * TAB_REACH * 1.5
        y = cell[0] + 0.5 + down * TAB_REACH * 1.5
        reach[view.box((x - 0.33, y - 0.33), (x + 0.33, y + 0.33))] = True
    return reach


def _largest_part(free: Array, view: View, cell: Cell) -> Points:
    free[_body(view, cell, SURE_HOLE - 0.5)] = True  # so that there is a part, even between wrong neighbours
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(SLIVER * CELL_PX) | 1,) * 2)
    opened = cv2.morphologyEx(free.view(np.uint8), cv2.MORPH_OPEN, disc)
    sharp = cv2.dilate(opened, np.ones((5, 5), np.uint8)) & free  # opening blunts the corners
    smooth = cv2.GaussianBlur(sharp.astype(np.float32), (0, 0), SMOOTHING * CELL_PX) > 0.5
    ring = max(
        cv2.findContours(smooth.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea
    )
    points = np.mean([np.roll(ring[:, 0], shift, axis=0) for shift in range(-2, 3)], axis=0)
    return (points + 0.5) / view.cell + view.origin
