"""The answer to "where do these pieces go?", in words and on the board."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from pipeline import lazy
from pipeline.board import Grid, Spot
from pipeline.export.image import on_paper, save_image
from pipeline.export.phrases import cell_name
from pipeline.export.shown import as_shown, short_way
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, render_board

LONGEST_PX = 2400
LARGEST_CELL_PX = 200
VEIL = 0.45  # of white over the rest of the board


def places(project: Puzzle, found: Puzzle) -> str:
    """A line for each piece that `find` saw, and then its notes."""
    spots = _shown_spots(project, found)
    return "\n".join([*(_place(found, piece, spots.get(piece.id)) for piece in found.on_table), *found.notes])


def export_places(project: Puzzle, found: Puzzle, path: Path) -> None:
    """The project's board, with each found piece in its place and ringed. With no spoilers, only what is laid."""
    shown = as_shown(_with_room(project, found))
    spots = _shown_spots(project, found)
    if project.no_spoilers:
        laid = {i: spot for i, spot in shown.board.spots.items() if i in shown.board.laid}
        shown = replace(shown, board=replace(shown.board, spots=laid))
        spots = {i: spot for i, spot in spots.items() if not spot.island}
    left, top, right, bottom = board_extent(shown)
    cell_px = min(LARGEST_CELL_PX, LONGEST_PX / max(right - left, bottom - top))
    board = on_paper(Image.fromarray(render_board(shown, cell_px, faint_picture=not project.no_spoilers)))
    image = Image.blend(board, Image.new("RGB", board.size, "white"), VEIL)
    lazy.mark_found(image, shown, found, spots)
    save_image(image, path)


def _with_room(project: Puzzle, found: Puzzle) -> Puzzle:
    """Without a picture, a new piece can add a row or a column."""
    grid = Grid(*map(max, project.board.grid, found.board.grid))
    return replace(project, board=replace(project.board, grid=grid))


def _shown_spots(project: Puzzle, found: Puzzle) -> dict[int, Spot]:
    """A spot on an island that the project does not have would mean nothing to the person."""
    layout = _with_room(project, found).layout
    return {i: layout.shown_spot(spot) for i, spot in found.board.spots.items() if spot.island in layout.origins}


def _place(found: Puzzle, piece: Piece, spot: Spot | None) -> str:
    name = f"Piece {piece.id} in {found.photos[piece.photo].name}"
    if spot is None:
        shown = found.same_as(piece.id)
        return f"{name}: {f'the same as piece {shown}' if shown else found.aside.get(piece.id, 'no place found')}."
    doubt = "" if found.board.is_sure(piece.id) else f" Not sure: {int(100 * found.board.confidence[piece.id])}%."
    return f"{name}: {_cell(spot)}; {_turn(short_way(piece.rotation(spot.turn)))}.{doubt}"


def _cell(spot: Spot) -> str:
    return cell_name(spot.row_col) + f" of island {spot.island}" * bool(spot.island)


def _turn(degrees: int) -> str:
    return f"turn it {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}" if degrees else "no turn"
