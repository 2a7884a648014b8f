"""The shortlist that matching gives for a training puzzle: the classifier's hard negatives."""

import numpy as np

from models.classifier.config import SPAN
from models.classifier.examples import LabelledPuzzle, Shortlist
from pipeline.board import Grid
from pipeline.geometry.warps import SQUARE
from pipeline.matching.cells.signals import listed_odds, sweep_and_align
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches, patch_of
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING

FLAT_ODDS = 6.0  # log-odds that a clear outline gives for a flat side, or against one


def shortlist(puzzle: LabelledPuzzle) -> Shortlist:
    grid = Grid(*puzzle.grid)
    count, view = puzzle.pieces.shape[:2]
    centre = np.full(2, (view - 1) / 2)
    cell = view / SPAN
    labs, masks = zip(*(patch_of(piece, centre, cell * np.eye(2), cell) for piece in puzzle.pieces), strict=True)
    patches = Patches(np.stack(labs), np.stack(masks), np.ones((count, 2)))
    row, col = np.divmod(puzzle.answers, grid.cols)
    on_frame = np.column_stack([row == 0, col == grid.cols - 1, row == grid.rows - 1, col == 0])
    flat = np.where(on_frame, FLAT_ODDS, -FLAT_ODDS).astype(np.float32)
    picture = Picture(puzzle.picture)
    where = Registration.of(SQUARE, grid, 1)
    signals = sweep_and_align(
        patches, flat, np.zeros(count), picture, where, MATCHING.shortest_list, MATCHING.reach, lambda *_: None
    )
    turns, cells = np.divmod(signals.shortlist, grid.cell_count)
    return Shortlist(cells, turns, listed_odds(signals))
