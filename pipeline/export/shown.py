"""The board as the person sees it, which is turned if they have turned it."""

from dataclasses import replace

from pipeline.board import Grid, Spot
from pipeline.edits import turned_as_one
from pipeline.puzzle import Puzzle


def as_shown(puzzle: Puzzle) -> Puzzle:
    """With `Board.turn` applied to the spots, the grid and the cells' shape. For showing, never for solving on."""
    board = puzzle.board
    if not board.turn:
        return puzzle
    islands: dict[int, dict[int, Spot]] = {}
    for piece_id, spot in board.spots.items():
        islands.setdefault(spot.island, {})[piece_id] = spot
    # Two opposite corners go along, so that the main board turns as a whole even where its rim is empty.
    rows, cols = board.grid
    islands[0] = {-1: Spot(0, 0, 0), -2: Spot(rows - 1, cols - 1, 0), **islands.get(0, {})}
    turned = {i: spot for spots in islands.values() for i, spot in turned_as_one(spots, board.turn).items()}
    grid, aspect = (Grid(cols, rows), 1 / puzzle.cell_aspect) if board.turn % 2 else (board.grid, puzzle.cell_aspect)
    spots = {piece_id: turned[piece_id] for piece_id in board.spots}
    return replace(puzzle, cell_aspect=aspect, board=replace(board, grid=grid, spots=spots, turn=0, parked={}))


def short_way(rotation: float) -> int:
    """The same rotation as whole degrees from -179 to 180; negative is anticlockwise."""
    return 180 - (180 - round(rotation)) % 360
