"""The state from before the last update, picture or grid."""

import zipfile
from dataclasses import replace

import pytest

import pipeline
from assets import SAMPLE_PICTURE
from pipeline.edits.steps import as_step
from pipeline.errors import InputError
from pipeline.project import open_project, save_project
from tests.made_up import said
from tests.pipeline.project.same import assert_same


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.jigsight"


def test_both_states_come_back_whole(full_puzzle, true_puzzle, path):
    save_project(puzzle := as_step("Table Now", full_puzzle, true_puzzle), path)
    assert_same(open_project(path), puzzle)
    assert_same(open_project(path, with_step=False), true_puzzle)


def test_what_has_not_changed_is_stored_and_loaded_once(shot_twice, path):
    after = replace(pipeline.remove_photo(shot_twice, 1), picture=None, corners=None)
    save_project(as_step("Remove Picture", shot_twice, after), path)
    with zipfile.ZipFile(path) as archive:
        images = [archive.read(name) for name in archive.namelist() if name.endswith((".png", ".jpg"))]
        assert "step/crops/1.npy" not in archive.namelist()
    assert sorted(images) == sorted(photo.data for photo in (*shot_twice.photos, shot_twice.picture))
    opened = open_project(path)
    assert opened.step.other.photos[2].data is opened.photos[1].data
    assert_same(opened.step.other, shot_twice)


def test_a_lid_alone_is_a_state_to_go_back_to(true_puzzle):
    lid = pipeline.solve([], SAMPLE_PICTURE)
    assert pipeline.undo(as_step("Table Now", lid, true_puzzle)).picture is lid.picture


def test_only_the_last_step_is_kept(true_puzzle):
    second = replace(true_puzzle, advice=(said("second"),))
    undone = pipeline.undo(as_step("Two", as_step("One", true_puzzle, second), true_puzzle))
    assert undone.notes == ("second",)
    with pytest.raises(InputError, match="undone already"):
        pipeline.undo(undone)


def test_undo_gives_no_number_back_and_spoils_nothing(true_puzzle):
    after = replace(true_puzzle, highest_piece_id=40, highest_group_id=7, no_spoilers=True)
    undone = pipeline.undo(as_step("Table Now", true_puzzle, after))
    assert (undone.next_piece_id, undone.next_group_id, undone.no_spoilers) == (41, 8, True)
