"""Following the bundled sample as it is built, with the real models."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from app.drawing import palette
from assets import SAMPLE_LATER_PHOTO
from assets.sample.render import HALF_BUILT, LATER
from tests.app.window.person import shows
from tests.pipeline.project.same import assert_same


def cells(plan, signs):
    return {(row, col) for row, line in enumerate(plan) for col, sign in enumerate(line) if sign in signs}


def largest_group(person):
    return max(person.document.puzzle.groups, key=lambda group: group.count)


@pytest.fixture
def returning(newcomer, sample_in_progress):
    return newcomer.look_at(sample_in_progress)


def test_solve_pin_update_click_a_gap_and_undo(newcomer):
    person = newcomer
    person.push("Try a half-built sample")
    person.wait()
    assert set(largest_group(person).cells) == cells(HALF_BUILT, "A")
    ids = {cell: person.piece_in(*cell) for cell in cells(HALF_BUILT, ".")}

    person.click(person.board, person.cell(2, 4))
    person.push("Pin", person.inspector)
    person.wait()
    pinned = person.document.puzzle
    assert pinned.board.pins == {ids[2, 4]}

    person.push("Take the Later Photo")
    person.wait()
    after, loose = person.document.puzzle, cells(LATER, ".")
    assert {cell: person.piece_in(*cell) for cell in loose} == {cell: ids[cell] for cell in loose}
    assert after.board.laid == {piece_id for cell, piece_id in ids.items() if cell not in loose}
    assert ids[2, 4] in after.board.pins
    assert [after.photos[index].name for index in person.photo.frames] == [SAMPLE_LATER_PHOTO.name]
    assert f"{len(cells(LATER, 'A') - cells(HALF_BUILT, 'A'))} more laid." in person.window.notices.texts[-1]

    gap = person.on_table(largest_group(person), 4, 2)
    person.click(person.photo, gap)
    assert person.selection.piece == ids[4, 2]
    for point in (gap, person.photo.point_of(ids[4, 2])):
        assert shows(person.photo, palette.SELECTED, point, within=40)

    person.push("Undo", person.window.notices)
    person.wait()
    assert person.document.puzzle.next_group_id == after.next_group_id
    assert_same(replace(person.document.puzzle, highest_group_id=pinned.highest_group_id), pinned)
    assert not person.window.notices.texts
    assert len(person.photo.placed) == len(ids)


def test_the_table_is_chosen_from_the_toolbar(returning):
    returning.will_answer(SAMPLE_LATER_PHOTO)
    returning.push("Table Now")
    returning.wait()
    returning.open_panel("Progress")
    assert returning.workbench.headline.text().startswith(f"{len(cells(LATER, 'A'))} laid")
    assert "no piece is missing" in returning.workbench.progress.completeness.text()


@pytest.mark.parametrize(("answer", "photos", "laid"), [("Table Now", 1, 10), ("More Pieces", 2, 0), ("Cancel", 1, 0)])
def test_a_photo_of_known_pieces_is_asked_about(returning, answer, photos, laid):
    returning.will_answer(answer)
    returning.drop_files(SAMPLE_LATER_PHOTO)
    returning.wait()
    puzzle = returning.document.puzzle
    assert len(returning.photo.frames) == photos
    assert returning.document.history.count() == (answer != "Cancel")
    assert answer == "More Pieces" or len(puzzle.board.laid) == laid


@pytest.mark.parametrize("name", ["bare.png", "broken.jpg"])
def test_an_empty_table_or_a_damaged_photo_is_refused(returning, sample_in_progress, tmp_path, name):
    Image.fromarray(np.full((600, 800, 3), (90, 70, 40), np.uint8)).save(tmp_path / "bare.png")
    (tmp_path / "broken.jpg").write_bytes(b"not an image")
    returning.will_answer(tmp_path / name)
    returning.press("Ctrl+U")
    assert len(returning.window.notices.texts) == 1
    assert returning.document.shown is sample_in_progress
    assert not returning.workspace.solver.working


def test_cancel_leaves_the_table_as_it_was(returning, sample_in_progress):
    returning.will_answer(SAMPLE_LATER_PHOTO)
    returning.push("Table Now")
    returning.push("Cancel", returning.workbench)
    returning.wait()
    assert returning.window.notices.texts == ["Stopped. The table is as it was."]
    assert returning.document.shown is sample_in_progress
