"""The second release saved format-2.jigsight, with something in every field. It is never made again."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

from pipeline import Hints
from pipeline.notes import Kind, Remedy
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
    assert (puzzle.notes, puzzle.photo_notes) == (("A note.", "It is blurred."), {0: ("It is blurred.",)})
    assert puzzle.remedies == (Remedy("A note.", "Use 3x2", Hints(grid=(3, 2)), "mirror"),)
    save_project(puzzle, tmp_path / "a.jigsight")
    assert_same(open_project(tmp_path / "a.jigsight"), puzzle)


def test_the_sentences_that_a_later_solve_acts_on_get_their_kinds(tmp_path):
    heap = (
        "Some pieces in стол 桌子.jpg could not be read, as happens in a heap. "
        "Spread these out and take the photo again."
    )
    lid = "стол 桌子.jpg shows the finished picture, so it was taken as the box picture."
    with (
        zipfile.ZipFile(Path(__file__).with_name("format-2.jigsight")) as old,
        zipfile.ZipFile(tmp_path / "a", "w") as new,
    ):
        manifest = json.loads(old.read("project.json")) | {"notes": [heap, lid], "photo_notes": {"0": [heap, lid]}}
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "project.json" else old.read(name))
    puzzle = open_project(tmp_path / "a")
    assert [note.kind for note in puzzle.advice] == [Kind.HEAP, Kind.TAKEN_AS_PICTURE]
    assert "стол 桌子.jpg could not be read" in puzzle.notes[0]
    assert (puzzle.notes[1:], replace(puzzle, unread=()).notes) == ((lid,), (lid,))
