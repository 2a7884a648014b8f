from dataclasses import replace

import pytest

from pipeline import Job
from pipeline.core.table import Table
from pipeline.identity.recognition import second_shots
from pipeline.matching.patches import Patches


@pytest.mark.parametrize(("new", "repeated", "named"), [(2, 1, True), (10, 3, True), (10, 1, False)])
def test_a_lone_likeness_counts_only_in_a_photo_of_few_pieces(make_true_puzzle, new, repeated, named):
    puzzle = make_true_puzzle((4, 5), piece_px=80)
    pieces, photos = puzzle.pieces, puzzle.photos * 2
    again = [replace(piece, id=100 + piece.id) for piece in pieces[-repeated:]]
    pieces = [*pieces[new:], *(replace(piece, photo=1) for piece in [*pieces[:new], *again])]
    assert second_shots(Table(photos, tuple(pieces)), {}, lambda: Patches.of(pieces), Job()) == {
        piece.id: (piece.id - 100, 0) for piece in again if named
    }
