import os
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from pipeline.errors import SaveError
from pipeline.project import open_project, save_project, writing
from pipeline.puzzle import Puzzle
from tests.made_up import said
from tests.pipeline.project.same import assert_same

FORMAT_1 = Path(__file__).with_name("format-1.jigsight")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "пазл.jigsight"


def test_saving_and_opening_change_nothing(full_puzzle, path):
    for puzzle in (full_puzzle, Puzzle(), Puzzle(photos=full_puzzle.photos, pieces=full_puzzle.pieces)):
        save_project(puzzle, path)
        assert_same(puzzle, open_project(path))


def test_the_round_trip_above_covers_every_field(full_puzzle):
    """So that a new field cannot be added and silently left out of the file."""
    unset = {
        field.name
        for value in (full_puzzle, full_puzzle.evidence, full_puzzle.board, full_puzzle.hints)
        for field in fields(value)
        if not isinstance(held := getattr(value, field.name), np.ndarray) and held == getattr(type(value)(), field.name)
    }
    free_cut = {"cut", "free", "places", "place_bans"}
    assert unset == {"own_puzlm", "tile", "step", *free_cut}, "a step and a free cut have tests of their own"


def test_numpy_reads_every_array_without_pickles(full_puzzle, path):
    save_project(full_puzzle, path)
    with np.load(path, allow_pickle=False) as members:
        names = [name.removesuffix(".npy") for name in members.zip.namelist() if name.endswith(".npy")]
        assert len(names) == len(members) - 3, "all but the manifest, the photo and the picture"
        assert all(members[name].dtype.kind in "fiu" for name in names)
        np.testing.assert_array_equal(members["sides"][1], full_puzzle.pieces[1].sides)
        np.testing.assert_array_equal(members["crops/2"], full_puzzle.pieces[1].crop[..., 3])


def test_a_puzzle_that_contradicts_itself_does_not_replace_a_good_save(full_puzzle, path):
    save_project(full_puzzle, path)
    with pytest.raises(SaveError, match="would not open again"):
        save_project(replace(full_puzzle, pieces=full_puzzle.pieces[1:]), path)
    assert len(open_project(path).pieces) == 6


def test_tokens_of_ones_own_weights_are_left_out(full_puzzle, path):
    save_project(replace(full_puzzle, evidence=replace(full_puzzle.evidence, own_puzlm=Path("mine"))), path)
    evidence = open_project(path).evidence
    assert (evidence.tokens, evidence.features) == (None, None)


@pytest.mark.parametrize("reopened", [False, True])
def test_saving_an_edit_decodes_no_photo(full_puzzle, path, monkeypatch, reopened):
    save_project(full_puzzle, path)
    puzzle = open_project(path) if reopened else full_puzzle
    monkeypatch.setattr(writing, "decode", lambda photo: pytest.fail("decoded again"))
    save_project(replace(puzzle, board=replace(puzzle.board, turn=2)), path)
    assert open_project(path).board.turn == 2


def test_a_project_that_would_not_open_is_not_written(full_puzzle, path, monkeypatch):
    monkeypatch.setattr("pipeline.project.rules.MAX_PIECES", 5)
    with pytest.raises(SaveError, match="limit of 5 pieces"):
        save_project(replace(full_puzzle, hints=Puzzle().hints), path)
    assert not path.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_running_out_of_room_keeps_the_last_save(path):
    path.write_bytes(before := FORMAT_1.read_bytes())
    script = """
import pathlib, resource, sys
from pipeline.project import open_project, save_project
puzzle = open_project(path := pathlib.Path(sys.argv[1]))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
save_project(puzzle, path)
"""
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=False)
    assert b"SaveError" in run.stderr
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_photos_and_crops_within_the_limit_on_pixels_do_not_pass_the_limit_on_bytes(true_puzzle, path, monkeypatch):
    limit = len(true_puzzle.photos[0].data) // 2
    assert limit < sum(piece.crop.nbytes for piece in true_puzzle.pieces)
    monkeypatch.setattr("pipeline.project.rules.MAX_PROJECT_BYTES", limit)
    save_project(true_puzzle, path)
    assert_same(open_project(path), true_puzzle)
    with pytest.raises(SaveError, match="GB unpacked"):  # far more crops than one photo can hold
        save_project(
            Puzzle(true_puzzle.photos, pieces=[replace(true_puzzle.pieces[0], id=i) for i in range(999)]), path
        )


UNREADABLE = {
    "text": lambda puzzle: replace(puzzle, advice=(said(" " * 31_000_000),)),
    "outline": lambda puzzle: replace(puzzle, pieces=[replace(p, sides=p.sides * np.nan) for p in puzzle.pieces]),
    "picture": lambda puzzle: replace(puzzle, picture=replace(puzzle.picture, size=(9, 9))),
}


@pytest.mark.parametrize("fault", UNREADABLE)
def test_whatever_opening_would_refuse_is_not_saved(true_puzzle, path, fault):
    save_project(true_puzzle, path)
    with pytest.raises(SaveError):
        save_project(UNREADABLE[fault](true_puzzle), path)
    assert_same(open_project(path), true_puzzle)
