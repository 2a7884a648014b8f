"""A mistake is named in a banner and cured by its button, with the real models."""

import cv2
import pytest
from PIL import Image
from PySide6.QtTest import QTest

from assets import SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline.images import load_pixels

GRID = (4, 6)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    picture = cv2.resize(load_pixels(SAMPLE_PICTURE), (900, 600), interpolation=cv2.INTER_AREA)
    table = render_scene(picture, GRID, 0, piece_px=90).photo
    images = {"table": table, "lid": picture, "mirrored": picture[:, ::-1], "other": 255 - picture[::-1]}
    for name, pixels in images.items():
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=92)
    return {name: folder / f"{name}.jpg" for name in images}


def give(person, photo, picture):
    person.will_answer(picture)
    person.push("Add the picture on the box")
    person.drop_files(photo)
    person.wait()


def cure(person, verb):
    person.push(verb, person.window.notices)
    person.wait()


def test_a_wrong_grid(newcomer, files):
    give(newcomer, files["table"], files["lid"])
    newcomer.open_panel("Puzzle")
    right, field = newcomer.spots, newcomer.workbench.setup.size_field
    field.setFocus()
    QTest.keyClicks(field, "5x6")
    newcomer.press("Return")
    assert newcomer.workbench.headline.text().startswith("0 laid, 24 loose (24 in doubt)")
    cure(newcomer, "Use 4x6")
    assert newcomer.spots == right
    assert (field.text(), newcomer.window.notices.texts) == ("4 × 6", [])


def test_a_mirrored_picture(newcomer, files):
    give(newcomer, files["table"], files["mirrored"])
    newcomer.open_panel("Puzzle")
    found, accepted = newcomer.spots, []
    newcomer.will_answer(lambda dialog: (newcomer.push("Solve", dialog), accepted.append(not dialog.isVisible())))
    newcomer.push("Corners…")
    newcomer.wait()
    assert accepted == [True], "the corners found are offered clockwise"
    cure(newcomer, "Flip the Picture")
    assert newcomer.spots == found
    assert (newcomer.workbench.headline.text(), newcomer.window.notices.texts) == ("0 laid, 24 loose, none missing", [])


def test_another_puzzles_picture(newcomer, files):
    give(newcomer, files["table"], files["other"])
    cure(newcomer, "Solve Without It")
    assert newcomer.document.puzzle.picture is None
    assert len(newcomer.spots) == 24


@pytest.mark.parametrize("at_once", [True, False])
def test_the_lid_is_recognised_among_the_photos(newcomer, files, at_once):
    notices = newcomer.window.notices
    ever_said = set()
    notices.board.changed.connect(lambda: ever_said.update(notices.texts))
    for paths in [(files["lid"], files["table"])] if at_once else [(files["table"],), (files["lid"],)]:
        newcomer.drop_files(*paths)
        newcomer.wait()
    puzzle = newcomer.document.puzzle
    assert puzzle.picture.name == "lid.jpg"
    assert [puzzle.photos[index].name for index in newcomer.photo.frames] == ["table.jpg"]
    assert newcomer.workbench.piece_count.text() == "24 pieces found in 1 photo"
    assert newcomer.workbench.headline.text() == "0 laid, 24 loose, none missing"
    assert all(newcomer.photo.rect().contains(newcomer.photo.point_of(i).toPoint()) for i in puzzle.by_id)
    assert ["lid.jpg" in text for text in newcomer.window.notices.texts] == [True]
    assert {text for text in ever_said if "lid.jpg" in text} == set(notices.texts)


def test_the_picture_and_the_pieces_the_wrong_way_round(newcomer, files):
    give(newcomer, files["lid"], files["table"])
    cure(newcomer, "Swap")
    assert newcomer.document.puzzle.picture.name == "lid.jpg"
    assert newcomer.workbench.headline.text() == "0 laid, 24 loose, none missing"


def test_one_file_as_both(newcomer, files):
    give(newcomer, files["table"], files["table"])
    assert any("given both" in text for text in newcomer.window.notices.texts)
    cure(newcomer, "Without It")
    assert newcomer.document.puzzle.picture is None
    assert len(newcomer.spots) == 24
