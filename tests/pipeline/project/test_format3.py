"""format-3.jigsight has notes, a step and most other fields. It is never made again."""

from pathlib import Path

from pipeline import Hints, undo
from pipeline.project import open_project, save_project
from tests.pipeline.project.same import assert_same


def test_it_opens_whole_and_saves_unchanged(tmp_path):
    puzzle = open_project(Path(__file__).with_name("format-3.jigsight"))
    assert [note.kind.name for note in puzzle.advice] == ["OTHER_COUNT", "BLURRED"]
    assert list(puzzle.photo_notes) == [0]
    assert [remedy[1:] for remedy in puzzle.remedies] == [("Use 6", Hints(grid=(3, 2)), "mirror", None)]
    assert (len(puzzle.pieces), len(puzzle.groups), puzzle.board.pins, undo(puzzle).board.pins) == (6, 2, {1, 6}, set())
    save_project(puzzle, tmp_path / "a.jigsight")
    assert_same(open_project(tmp_path / "a.jigsight"), puzzle)
