import io
import json
import random
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest

import pipeline
from assets import SAMPLE_PICTURE
from pipeline import edits
from pipeline.project import open_project, save_project
from tests.free_boards import CORNER, INNER, whole, with_island
from tests.pipeline.project.same import assert_same
from tests.pipeline.project.test_damage import ODD_VALUES, npy, opens, places, rewrite


def corrected():
    puzzle = whole()
    board = edits.toggle_laid(edits.ban(puzzle.board, [INNER]), [CORNER])
    return replace(puzzle, board=board, hints=replace(puzzle.hints, cut="free"))


@pytest.fixture
def path(tmp_path):
    save_project(corrected(), tmp_path / "a.jigsight")
    return tmp_path / "a.jigsight"


@pytest.fixture
def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_saving_and_opening_change_nothing(path):
    for puzzle in (corrected(), with_island(), pipeline.solve([], SAMPLE_PICTURE)):
        save_project(puzzle, path)
        assert_same(puzzle, open_project(path))


def test_the_round_trip_above_covers_every_field():
    """So that a new field cannot be added and silently left out of the file."""
    cut = corrected().evidence.free
    names = [field.name for value in (cut, cut.picture) for field in fields(value)]
    assert names == [
        *("levels", "outlines", "colours", "chance_odds", "tracing", "picture", "awaits_grid"),
        *("size", "edge", "poses", "elsewhere"),
    ]


def test_it_goes_on_from_where_it_was_saved(path):
    again = pipeline.reassemble(open_project(path))
    assert again.board == pipeline.reassemble(corrected()).board
    assert again.board.places[CORNER] == whole().board.places[CORNER] and again.board.place_bans


def test_fuzzed_manifest(path, members):
    rng, manifest, results = random.Random(0), json.loads(members["project.json"]), []
    board = manifest["board"]
    for part in (manifest["evidence"]["free"], board["places"]["1"], board["place_bans"]):
        for holder, key in list(places(part)):
            before = holder[key]
            for value in rng.sample(ODD_VALUES, 5):  # with one each, it is luck whether any file still opens
                holder[key] = value
                rewrite(path, members, manifest)
                results.append(opens(path))
            holder[key] = before
    assert set(results) == {True, False}


@pytest.mark.parametrize(
    ("member", "value"),
    [
        *(("levels", 0), ("levels", np.nan), ("outlines", 0), ("outlines", 1e30), ("colours", np.inf)),
        ("chance_odds", np.nan),
        *(("edge", np.nan), ("points", 1e30), ("spins", 0), ("pose_pieces", 20), ("odds", np.nan), ("elsewhere", 1e38)),
    ],
)
def test_numbers_that_no_solve_gives(path, members, member, value):
    name = f"evidence/free/{member}.npy"
    spoilt = np.full_like(np.load(io.BytesIO(members[name])), value)
    rewrite(path, members | {name: npy(spoilt)}, json.loads(members["project.json"]))
    assert not opens(path)
