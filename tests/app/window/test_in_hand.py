"""Where does this piece go? Close-ups of the bundled sample's pieces, with the real models."""

from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

import pipeline
from app.drawing import palette
from app.drawing.images import to_image
from assets import SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline.images import load_pixels
from tests.app.window.person import pixels, shows

CELL, OTHER = (1, 2), (4, 1)  # both touch the built work


@pytest.fixture
def close_up(tmp_path):
    def shoot(*cells, picture=None):
        picture = load_pixels(SAMPLE_PICTURE) if picture is None else picture
        scene = render_scene(picture, (6, 6), 7, piece_px=200, cells=list(cells))
        Image.fromarray(scene.photo).save(tmp_path / "in hand.jpg", quality=92)
        return tmp_path / "in hand.jpg"

    return shoot


@pytest.fixture
def asker(newcomer, sample_in_progress):
    return newcomer.look_at(sample_in_progress)


@pytest.fixture
def without_it(newcomer, sample_in_progress):
    """The puzzle has never seen the piece of `CELL`."""
    piece_id = sample_in_progress.board.occupants()[0, *CELL]
    return newcomer.look_at(pipeline.reassemble(pipeline.remove_piece(sample_in_progress, piece_id)))


def ask(person, path):
    person.drop_files(path)
    person.wait()
    return person.workbench.in_hand


@pytest.mark.parametrize("way", ["drop", "paste", "open"])
def test_one_step_rings_the_place_and_changes_nothing(asker, sample_in_progress, close_up, way):
    path, piece_id = close_up(CELL), asker.piece_in(*CELL)
    if way == "drop":
        asker.drop_files(path)
    elif way == "paste":
        QApplication.clipboard().setImage(to_image(load_pixels(path)))
        asker.press("Ctrl+V")
    else:
        asker.will_answer(path)
        asker.push("Piece in Hand")
    asker.wait()
    panel, frame = asker.workbench.in_hand, max(asker.document.puzzle.groups, key=lambda group: group.count)
    assert panel.isVisible()
    assert panel.title.text() == f"In your hand: piece {piece_id}"
    assert panel.card.text.startswith("Row 2, column 3")
    assert shows(panel.card.in_place, palette.SELECTED)
    assert shows(asker.board, palette.SELECTED, asker.cell(*CELL), 50)
    assert shows(asker.photo, palette.SELECTED, asker.on_table(frame, *CELL))
    assert asker.document.shown is sample_in_progress
    assert not asker.document.unsaved

    asker.press("Esc")
    assert not panel.isVisible()
    assert not shows(asker.board, palette.SELECTED)


def test_not_there_gives_the_next_place_and_laid_ticks_that_one(asker, close_up):
    piece_id, panel = asker.piece_in(*CELL), ask(asker, close_up(CELL))
    before = pixels(panel.card.in_place)
    asker.push("Not There")
    second = asker.workspace.hand.spot
    assert second[:2] != CELL
    assert second[:2] not in asker.document.puzzle.constraints.filled
    assert "Next best place: 2 of" in panel.card.text
    assert (pixels(panel.card.in_place) != before).any()
    assert not asker.document.unsaved

    asker.push("Laid", panel)
    asker.wait()
    assert asker.document.puzzle.board.laid == {piece_id}
    assert asker.piece_in(*second[:2]) == piece_id
    asker.press("Ctrl+Z")
    assert asker.piece_in(*CELL) == piece_id


def test_a_few_pieces_are_laid_one_after_another(asker, close_up):
    panel = ask(asker, close_up(CELL, OTHER))
    assert panel.pieces.count() == 2
    asker.click(panel.pieces.viewport(), panel.pieces.visualItemRect(panel.pieces.item(1)).center())
    for _ in range(2):
        asker.push("Laid", panel)
        asker.wait()
    assert asker.document.puzzle.board.laid == {asker.piece_in(*CELL), asker.piece_in(*OTHER)}
    assert not panel.isVisible()


def test_a_new_piece_fills_its_cell_when_laid(without_it, close_up):
    panel = ask(without_it, close_up(CELL))
    assert panel.title.text() == "In your hand"
    without_it.push("Laid", panel)
    without_it.wait()
    assert CELL in without_it.document.puzzle.constraints.filled


def test_a_new_piece_can_be_added_after_all(without_it, close_up):
    ask(without_it, close_up(CELL))
    without_it.push("Add to the Puzzle's Photos")
    without_it.wait()
    assert without_it.document.puzzle.by_id[without_it.piece_in(*CELL)].photo == 1


def test_with_no_spoilers_the_answer_is_a_region_first(newcomer, sample_in_progress, close_up):
    person = newcomer.look_at(replace(sample_in_progress, no_spoilers=True))
    panel = ask(person, close_up(CELL))
    assert "Row" not in panel.card.text
    assert person.photo.scene.gap is None
    person.push("Show Its Cell", panel)
    assert panel.card.text.startswith("Row 2, column 3")
    assert person.photo.scene.gap


@pytest.mark.parametrize("foreign", [False, True])
def test_a_photo_with_no_piece_or_another_puzzles_gets_a_sentence(asker, sample_in_progress, close_up, foreign):
    path = close_up((2, 2), picture=255 - load_pixels(SAMPLE_PICTURE)[::-1])
    if not foreign:
        Image.new("RGB", (800, 600), (90, 70, 40)).save(path)
    panel = ask(asker, path)
    [said] = asker.window.notices.texts
    assert ("of this puzzle" if foreign else "No loose piece") in said
    assert not panel.isVisible()
    assert asker.document.shown is sample_in_progress
