"""The finished puzzle, painted from the photographed pieces and the built work."""

from dataclasses import replace

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.board import STEPS, Cell, beside, side_facing
from pipeline.core.free_layout import FreeLayout
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group
from pipeline.geometry.poses import fit_poses
from pipeline.puzzle import Puzzle
from pipeline.rendering.canvas import WIDEST_CUT, Canvas
from pipeline.rendering.groups import TAB_REACH, card_of, group_bounds
from pipeline.rendering.holes import trace_open_sides
from pipeline.rendering.light import piece_shading
from pipeline.rendering.view import View, picture_in

MOST_PIXELS = 40e6  # when the caller names no size
BARE_CELL_PX = 16  # of a board that has nothing on it
FAINT_ALPHA = 80
GROUP_FRINGE = 0.03  # cells of a group's edge that may show the table
BLANK_DEPTH = 0.45  # cells: the most that an open side is cut into at its middle
CORNER = 0.12  # and at its ends

Extent = tuple[float, float, float, float]
Shown = list[tuple[Group, Cell]]  # each group, with the row and column at which its lattice begins


def board_extent(puzzle: Puzzle) -> Extent:
    """Left, top, right and bottom of what `render_board` shows, in board units."""
    return _extent(puzzle, fit_poses(puzzle), _shown_groups(puzzle))


def main_board(puzzle: Puzzle) -> Puzzle:
    """Without the islands, and the groups that have no place. For showing, never for solving on."""
    spots = {piece_id: spot for piece_id, spot in puzzle.board.spots.items() if not spot.island}
    places = {piece_id: place for piece_id, place in puzzle.board.places.items() if not place.island}
    groups = tuple(group for group in puzzle.groups if group.placed)
    return replace(puzzle, board=replace(puzzle.board, spots=spots, places=places), groups=groups)


def render_board(puzzle: Puzzle, cell_px: float | None = None, *, faint_picture: bool = False) -> Pixels:
    """RGBA, and `cell_px` to a cell's height: by default as in the photos. `Board.turn` is not applied.

    It shows the main board, any tab that sticks out, the islands, and below them the groups that have no place.
    Where no piece lies it is clear, or with `faint_picture` shows the picture, mostly transparent.
    """
    poses = fit_poses(puzzle)
    groups = _shown_groups(puzzle)
    left, top, right, bottom = _extent(puzzle, poses, groups)
    if cell_px is None:
        largest = (MOST_PIXELS / ((right - left) * (bottom - top))) ** 0.5
        cell_px = puzzle.hints.tile or min(_photographed_size(puzzle, groups), largest)
    aspect = puzzle.layout.cell_aspect
    view = View.between(np.array([left / aspect, top]), np.array([right / aspect, bottom]), cell_px, aspect)
    canvas = Canvas(*view.size, cell_px)
    built = {cell for group, _ in groups for cell in group.cells or ()}
    for group, origin in groups:
        _lay_group(canvas, puzzle, group, view.moved(origin))
    if built:
        canvas.edge_built()
    shift = np.c_[np.zeros((2, 2)), np.array([left, top]) * cell_px + 0.5]
    built_in = {i for i, spot in puzzle.board.spots.items() if not spot.island and spot.row_col in built}
    loose = {i: pose * cell_px - shift for i, pose in poses.items() if i not in built_in}
    _paint_pieces(canvas, puzzle, loose, match_built=bool(built))
    pixels = canvas.finish(None if puzzle.is_sheet else _solid(puzzle, built, poses, view))
    if faint_picture:
        _add_picture(pixels, puzzle, view)
    return pixels


def _shown_groups(puzzle: Puzzle) -> Shown:
    """The newest first, and without the cells that the person says are open."""
    shown: Shown = []
    for group in puzzle.groups:
        if cells := tuple(cell for cell in group.cells or () if cell in puzzle.constraints.filled):
            shown.append((replace(group, lattice=replace(group.lattice, cells=cells)), (0, 0)))
    shown.sort(key=lambda each: puzzle.table.photo_of(each[0]).past)
    for group in puzzle.layout.groups:
        if not group.placed:
            row, col = np.subtract(puzzle.grid_layout.top_left_of(group), group.lattice.top_left).tolist()
            shown.append((group, (row, col)))
    return shown


def _extent(puzzle: Puzzle, poses: dict[int, Array], groups: Shown) -> Extent:
    cell = np.array([puzzle.layout.cell_aspect, 1])
    low, high = np.reshape(puzzle.layout.extent, (2, 2))
    high = np.maximum(high, low + cell)
    parts = [puzzle.by_id[i].outline @ pose[:, :2].T + pose[:, 2] for i, pose in poses.items()]
    for group, origin in groups:
        reach = 0.5 if group.placed else 0.5 + TAB_REACH
        parts += [(centres_of(group.lattice.cells) + origin[::-1] + sign * reach) * cell for sign in (-1, 1)]
    if parts:
        points = np.vstack(parts)
        # The frame's own unevenness is trimmed, and a tab is not.
        low = np.where(points.min(axis=0) < low - WIDEST_CUT, points.min(axis=0), low)
        high = np.where(points.max(axis=0) > high + WIDEST_CUT, points.max(axis=0), high)
    return float(low[0]), float(low[1]), float(high[0]), float(high[1])


def _photographed_size(puzzle: Puzzle, groups: Shown) -> float:
    sizes = [puzzle.by_id[piece_id].size for piece_id in puzzle.board.spots]
    sizes += [puzzle.by_id[piece_id].face[1] ** 0.5 for piece_id in puzzle.board.places]
    for group, _ in groups:
        middles = centres_of(group.lattice.cells)
        across, down = (group.lattice.in_photo(middles + step) - group.lattice.in_photo(middles) for step in np.eye(2))
        sizes += np.sqrt(np.linalg.norm(across, axis=1) * np.linalg.norm(down, axis=1)).tolist()
    return float(np.median(sizes)) / puzzle.layout.cell_aspect**0.5 if sizes else BARE_CELL_PX


def _lay_group(canvas: Canvas, puzzle: Puzzle, group: Group, view: View) -> None:
    window = view.box(*map(tuple, group_bounds(puzzle, group, 1)))  # with the middles of the cells beside it
    part = view.cropped(window)
    if not all(part.size):  # placed on a larger grid than the board has now
        return
    pixels = part.flatten(puzzle.table.photo_of(group), group.lattice.to_photo)
    card = card_of(group, puzzle.board.grid, part)
    if group.placed:
        trace_open_sides(card, pixels, part, set(group.lattice.cells), set(puzzle.empty_cells()))
    fringe = np.ones((2 * round(GROUP_FRINGE * canvas.cell_px) + 1,) * 2, np.uint8)
    canvas.lay(pixels, cv2.erode(card.view(np.uint8), fringe).view(bool), window)


def _paint_pieces(canvas: Canvas, puzzle: Puzzle, poses: dict[int, Array], match_built: bool) -> None:
    shadings = piece_shading(puzzle)
    if match_built and shadings and poses:
        pieces = [puzzle.by_id[i] for i in poses]
        gains = [shadings[i].gain for i in poses]
        gain = canvas.gain_to_built(pieces, list(poses.values()), gains)
        shadings = {i: shading._replace(gain=shading.gain * gain) for i, shading in shadings.items()}
    for piece_id, pose in poses.items():
        canvas.paint(puzzle.by_id[piece_id], pose, shadings.get(piece_id))


def _solid(puzzle: Puzzle, built: set[Cell], poses: dict[int, Array], view: View) -> Array:
    """True on the cells that have a piece, but for where a blank may open onto a cell that has none."""
    board = puzzle.board
    origins = puzzle.grid_layout.origins
    occupants = board.occupants()
    covered = occupants.keys() | {(0, *cell) for cell in built}
    solid = np.zeros(view.size[::-1], bool)
    for island, row, col in covered:
        own = view.moved(origins[island])
        solid[own.box((col, row), (col + 1, row + 1))] = True
        for direction, step in enumerate(STEPS):
            neighbour = beside((row, col), direction)
            if (island, *neighbour) in covered:
                continue
            if island or board.grid.holds(*neighbour):
                solid[own.notch((row, col), step, CORNER, 0.5)] = False
                solid[own.notch((row, col), step, BLANK_DEPTH, 0.5 - CORNER)] = False
            elif piece_id := occupants.get((island, row, col)):
                side = puzzle.by_id[piece_id].sides[side_facing(direction, board.spots[piece_id].turn)]
                if np.ptp(side @ poses[piece_id][:, :2].T @ step[::-1]) > 2 * WIDEST_CUT:  # no straight frame here
                    solid[own.notch((row, col), step, 1, 0.5)] = False
    return solid


def _add_picture(pixels: Pixels, puzzle: Puzzle, view: View) -> None:
    layout = puzzle.layout
    window = view.box((0, 0), (layout.size[0] / layout.cell_aspect, layout.size[1]))
    board = pixels[window]
    empty = board[..., 3] == 0
    if isinstance(layout, FreeLayout) and layout.picture:
        empty &= view.cropped(window).filled([layout.edge])
    if empty.any() and (picture := picture_in(puzzle, view.cropped(window))) is not None:
        np.copyto(board[..., :3], picture, where=empty[..., None])
        board[..., 3][empty] = FAINT_ALPHA
