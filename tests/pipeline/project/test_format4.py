"""format-4.jigsight is a corrected free cut of the sample's picture, with its lid alone as the step.

It is never made again.
"""

from pathlib import Path

import pytest

from pipeline import Hints, reassemble, undo
from pipeline.project import open_project, save_project
from tests.pipeline.project.same import assert_same

PATH = Path(__file__).with_name("format-4.jigsight")


def test_it_opens_whole_and_saves_unchanged(tmp_path):
    puzzle = open_project(PATH)
    board = puzzle.board
    cut = puzzle.evidence.free
    assert puzzle.is_free_cut and puzzle.hints == Hints(piece_count=9, cut="free")
    assert (len(puzzle.pieces), len(board.places), board.pins, board.laid, board.turn) == (9, 8, {2}, {1}, 1)
    assert board.places[3] == pytest.approx((2.358, 0.516, 101.611, 0), abs=0.001)
    assert list(board.place_bans) == [pytest.approx((5, 1.714, 1.550), abs=0.001)]
    assert (len(cut.outlines), cut.picture.size, len(cut.picture.poses.piece)) == (9, (3, 3), 108)
    lid = undo(puzzle)
    assert lid.awaits_grid and lid.corners and not lid.photos
    save_project(puzzle, tmp_path / "a.jigsight")
    assert_same(open_project(tmp_path / "a.jigsight"), puzzle)


def test_its_evidence_still_puts_the_pieces_together():
    puzzle = open_project(PATH)
    places = reassemble(puzzle).board.places
    assert all(abs(places[i].at - place.at) < 0.06 for i, place in puzzle.board.places.items())
