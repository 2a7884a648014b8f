"""The grid is fitted to a sample of the pieces. Where that left it in doubt, the finished board may prove it."""

import numpy as np

from models.arrays import Array
from pipeline.board import STEPS, SURE, Board, beside, side_facing
from pipeline.core.evidence import Evidence
from pipeline.core.lattice import centres_of
from pipeline.core.table import Table
from pipeline.geometry.cover import FILLED, Cover
from pipeline.piece import FLAT
from pipeline.review.settings import REVIEW


def proves_grid(board: Board, evidence: Evidence, table: Table) -> bool:
    """A line too many would be nearly empty, and one too few would leave its pieces over or the frame open."""
    sure, ends = _built(board, table)
    for piece_id, spot in board.spots.items():
        if not spot.island:
            sure[spot.row_col] |= board.confidence[piece_id] >= SURE * evidence.grid_chance
            flats = table.by_id[piece_id].kinds[[side_facing(way, spot.turn) for way in range(4)], FLAT]
            ends[spot.row_col] = np.maximum(ends[spot.row_col], flats)
    is_full = min(sure.mean(axis=0).min(), sure.mean(axis=1).min()) >= REVIEW.filled_share
    is_framed = all(edge.mean() > 0.5 for edge in (ends[0, :, 0], ends[:, -1, 1], ends[-1, :, 2], ends[:, 0, 3]))
    unplaced = set(evidence.ids) - board.spots.keys()
    return bool(is_full and is_framed and len(unplaced) < min(board.grid) / 2)


def _built(board: Board, table: Table) -> tuple[Array, Array]:
    """(rows, cols): the cells of sure groups; and (rows, cols, direction): 1 where their card is seen to end.

    The card must show, since a bare table can pass for a plain edge of the picture.
    """
    sure = np.zeros(board.grid, bool)
    ends = np.zeros((*board.grid, len(STEPS)))
    for group in table.groups:
        cells = [cell for cell in group.cells or () if board.grid.holds(*cell)]
        if not (cells and group.outlines and group.confidence >= SURE):
            continue
        cover = Cover(group.outlines)
        own = tuple(np.transpose(cells))
        sure[own] = True
        on_card = cover.of_cells(group.lattice.to_photo, centres_of(cells)) > FILLED
        for way in range(len(STEPS)):
            beyond = cover.of_cells(group.lattice.to_photo, centres_of(beside(cell, way) for cell in cells))
            ends[*own, way] = on_card & (beyond < FILLED)
    return sure, ends
