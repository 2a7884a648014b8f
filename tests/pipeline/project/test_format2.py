"""The second release saved format-2.jigsight, with something in every field. It is never made again."""

from pathlib import Path

from pipeline.project import open_project, save_project
from tests.pipeline.project.same import assert_same


def test_it_opens_whole_and_saves_unchanged(tmp_path):
    puzzle = open_project(Path(__file__).with_name("format-2.jigsight"))
    board = puzzle.board
    assert (board.pins, board.bans, board.laid, board.turn) == ({1, 6}, {(2, 0, 0)}, {3}, 1)
    assert (board.marks, board.parked) == ({(1, 2): True, (0, 1): False}, {5: (-1, 4)})
    assert (len(puzzle.pieces), len(puzzle.groups), len(puzzle.unread), len(puzzle.remedies)) == (6, 2, 1, 1)
    assert (puzzle.next_piece_id, puzzle.no_spoilers, puzzle.evidence.tokens.shape) == (10, True, (6, 8, 12))
    assert (puzzle.step, puzzle.holds_work) == (None, True)
    save_project(puzzle, tmp_path / "a.jigsight")
    assert_same(open_project(tmp_path / "a.jigsight"), puzzle)
