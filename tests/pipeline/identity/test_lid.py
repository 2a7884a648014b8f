from dataclasses import replace

import numpy as np
import pytest

from pipeline import Hints, Job
from pipeline.core.table import Table, UnreadCard
from pipeline.geometry.warps import SQUARE
from pipeline.identity.lid import lid_among


@pytest.mark.parametrize(("sides", "is_lid"), [(0.3, False), (3, True)], ids=["scrap", "heap"])
def test_a_photo_with_pieces_in_it_is_tried_as_the_lid_only_beside_a_heap(make_true_puzzle, sides, is_lid):
    puzzle = make_true_puzzle((4, 5))
    on_lid = tuple(replace(piece, id=100 + piece.id, photo=1) for piece in puzzle.pieces[:3])
    unread = UnreadCard(puzzle.picture.id, (np.float32(SQUARE * sides * puzzle.pieces[0].size),))
    table = Table((*puzzle.photos, puzzle.picture), puzzle.pieces + on_lid, unread=(unread,))
    assert (lid_among(table, Hints(), set(), Job()) is not None) == is_lid
