"""Help with sorting: which loose pieces to pick out of the photo."""

from enum import StrEnum

import numpy as np

from pipeline.guidance.sets import Part, PieceSet
from pipeline.piece import FLAT, Piece
from pipeline.puzzle import Puzzle


class Kind(StrEnum):
    EDGES = "edge piece"
    CORNERS = "corner piece"


Pile = Kind | Part | PieceSet


def pieces_of(puzzle: Puzzle, pile: Pile) -> set[int]:
    """Every sighting of those that are still loose on the table."""

    def belongs(piece: Piece) -> bool:
        piece_id = puzzle.same_as(piece.id) or piece.id
        if piece_id in puzzle.board.laid:
            return False
        if isinstance(pile, PieceSet):
            return piece_id in pile.ids
        site = puzzle.layout.sites.get(piece_id)
        if isinstance(pile, Part):
            return site is not None and not site.island and pile.holds(*puzzle.layout.cell_of(site))
        if puzzle.is_free_cut:  # its flat sides were not read, and it may have no corner
            return pile is Kind.EDGES and site is not None and bool(puzzle.layout.frame_sides(piece_id))
        flat = piece.kinds[:, FLAT] > 0.5
        return bool((flat if pile is Kind.EDGES else flat & np.roll(flat, 1)).any())

    return {piece.id for piece in puzzle.on_table if belongs(piece)}


def count_of(puzzle: Puzzle, pile: Pile) -> int:
    return len({puzzle.same_as(piece_id) or piece_id for piece_id in pieces_of(puzzle, pile)})
