from dataclasses import replace

import pytest

from pipeline.export.progress import how_it_stands
from pipeline.guidance.patches import patches
from pipeline.guidance.standing import missing_cells
from tests.half_built import half_built, updated


@pytest.fixture(scope="module")
def puzzle():
    return half_built()


def test_a_group_is_a_patch_only_while_it_lies_apart(puzzle):
    frame, pair = puzzle.groups
    assert patches(puzzle) == {pair: frame}
    in_place = replace(pair, lattice=replace(pair.lattice, to_photo=frame.lattice.to_photo))
    assert how_it_stands(replace(puzzle, groups=(frame, in_place))) == "20 laid, 10 loose, none missing"


def test_a_group_with_no_place_is_loose_beside_one_that_has():
    assert how_it_stands(half_built(unplaced=(2,))) == "18 laid, 12 loose, none missing"


def test_a_piece_that_is_not_seen_again_is_missing(puzzle):
    later = updated(puzzle, laid=set(puzzle.by_id) - {3}, unseen=[3])
    assert how_it_stands(later) == "27 laid, 2 loose, 1 missing"
    assert missing_cells(later) == [puzzle.board.spots[3].row_col]


def test_many_absent_are_missing_only_once_the_person_says_that_is_all():
    few = half_built(missing=[(row, col) for row in (1, 3) for col in (1, 2, 3)])
    assert how_it_stands(few).endswith("6 not seen yet")
    assert how_it_stands(few, is_all=True).endswith("6 missing")
