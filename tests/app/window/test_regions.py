"""Joined work and unread card in the photo pane."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF

import pipeline
from app.drawing import palette
from tests.app.window.person import pixels, shows
from tests.pipeline.project.same import assert_same


def grey_around(view, x, y):
    """Ten pixels of the view each way, round a point of the 900-pixel photo."""
    at = view.view.map(view.frames[0].topLeft() + QPointF(x, y) / 900).toPoint()
    return pixels(view)[at.y() - 5 : at.y() + 5, at.x() - 5 : at.x() + 5].mean(axis=2)


@pytest.mark.parametrize("look", ["Light", "Dark"])
def test_a_photo_with_no_loose_piece_is_shown_with_its_outlines_and_note(
    newcomer, no_loose_pieces, look, tmp_path, monkeypatch
):
    monkeypatch.setattr(pipeline, "add_photos", lambda *_: no_loose_pieces)
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)
    (tmp_path / "table.png").write_bytes(no_loose_pieces.photos[0].data)
    newcomer.window.theme.choose(look)
    newcomer.drop_files(tmp_path / "table.png")
    newcomer.wait()
    photo, workbench = newcomer.photo, newcomer.window.workbench
    newcomer.wait(lambda: (grey_around(photo, 250, 300) == 128).all())
    assert photo.isVisible() and shows(photo, palette.JOINED) and shows(photo, palette.UNREAD)
    card, heap = grey_around(photo, 90, 300), grey_around(photo, 700, 200)
    assert card.std() < 1 < 15 < heap.std() and card.mean() > 135
    assert newcomer.window.notices.texts == ["Spread out the heap in table.png."]
    assert workbench.headline.text() == "40 laid, 0 loose"
    newcomer.open_panel("Progress")
    assert "40 pieces" in workbench.progress.findings.text()

    newcomer.click(photo, QPointF(photo.rect().center()))
    newcomer.scroll(photo, QPointF(photo.rect().center()), 2)
    newcomer.press("Esc", "PgDown", "6", "Ctrl+A", "Delete", "W", "8")
    assert_same(newcomer.document.puzzle, replace(no_loose_pieces, edited=True))
    newcomer.press("Ctrl+Z")
    assert not photo.isVisible()


def test_outlines_follow_the_puzzle_when_its_photos_stay_the_same(newcomer, no_loose_pieces):
    photo = newcomer.look_at(no_loose_pieces).photo
    assert shows(photo, palette.UNREAD)
    newcomer.document.commit("Read", replace(no_loose_pieces, unread=()))
    newcomer.wait()
    assert shows(photo, palette.JOINED) and not shows(photo, palette.UNREAD)
