"""Both projects were saved in format 1, and are never made again: they stand for those that people have saved.

The first release wrote format-1-solved.jigsight, and from the same puzzle format-1-solved.json.
"""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import pipeline
from pipeline.export import export_json
from pipeline.project import open_project, save_project
from pipeline.puzzle import Aside
from tests.pipeline.project.same import assert_same

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def solved():
    return open_project(HERE / "format-1-solved.jigsight")


def test_what_the_person_said_is_kept(solved):
    board = solved.board
    assert (board.pins, board.bans, board.laid, board.turn) == ({5}, {(2, 1, 2)}, {1, 5}, 3)
    assert (solved.hints.grid, solved.hints.piece_count, solved.hints.corners[2]) == ((2, 3), 6, (270, 180))


def test_it_gives_the_result_that_the_first_release_gave(solved, tmp_path):
    export_json(solved, tmp_path / "a.json")
    now, then = (json.loads(path.read_text()) for path in (tmp_path / "a.json", HERE / "format-1-solved.json"))
    for piece, before in zip(now["pieces"], then.pop("pieces"), strict=True):
        del before["alternatives"]  # these are worked out afresh, and are not stored
        assert piece.items() >= before.items()
    assert now.items() >= then.items()


def test_the_evidence_still_solves_it(solved):
    assert pipeline.reassemble(replace(solved, board=pipeline.Board())).board.spots == solved.board.spots
    seams_alone = replace(solved, evidence=replace(solved.evidence, placement=None))
    assert pipeline.reassemble(seams_alone).board.spots == solved.board.spots


def test_it_gains_sightings(solved):
    assert solved.aside == {7: Aside.DUPLICATE, 8: Aside.FACE_DOWN}
    assert [piece.back for piece in solved.pieces] == [0] * 7 + [1]
    assert (list(solved.sightings(5)), solved.next_piece_id) == ([5, 7], 9)
    assert len({photo.id for photo in solved.photos}) == 3


@pytest.mark.parametrize("name", ["format-1.jigsight", "format-1-solved.jigsight"])
def test_saving_it_in_the_current_format_loses_nothing(name, tmp_path):
    save_project(puzzle := open_project(HERE / name), tmp_path / name)
    assert json.loads(zipfile.Path(tmp_path / name, "project.json").read_bytes())["format"] == 4
    assert_same(open_project(tmp_path / name), puzzle)


def test_islands_tokens_and_a_crop_with_its_own_colours():
    puzzle = open_project(HERE / "format-1.jigsight")
    assert (puzzle.board.grid, len(puzzle.pieces), puzzle.photos[0].name) == ((2, 3), 6, "стол 桌子.jpg")
    assert (puzzle.board.pins, puzzle.board.spots[5], puzzle.aside) == ({1, 6}, (0, 0, 3, 1), {6: Aside.STRAY})
    assert puzzle.board.parked == {5: (-1, 4)}
    assert puzzle.evidence.tokens is None  # this file's are on a grid of 2x3, which PuzLM cannot read
    assert (puzzle.pieces[0].crop[0, 0, 3], puzzle.pieces[1].crop[0, 0, 3]) == (255, 0), "the first was inverted"
    row, col, turn, _ = puzzle.board.spots[2]
    assert puzzle.evidence.placement.at(puzzle.evidence.ids.index(2), 4 * (3 * row + col) + turn) == 6


def test_a_file_that_does_not_tie_notes_to_photos_has_them_tied_by_name(tmp_path):
    notes = ["closer.jpg is blurred. Take it again.", "No pieces were found in table.jpg. Lay them apart.", "Other."]
    with zipfile.ZipFile(HERE / "format-1-solved.jigsight") as old, zipfile.ZipFile(tmp_path / "a", "w") as new:
        manifest = json.loads(old.read("project.json")) | {"notes": notes}
        del manifest["photo_notes"]
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "project.json" else old.read(name))
    assert open_project(tmp_path / "a").photo_notes == {0: (notes[1],), 1: (notes[0],)}
