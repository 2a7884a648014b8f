"""A puzzle with no rows and columns, worked with the mouse and the keys."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF

from app.drawing import palette
from pipeline import edits
from pipeline.project import open_project
from tests.app.window.person import pixels, seen_from, shows
from tests.free_boards import CORNER, INNER, LAST_COURSE, doubting, lacking, set_aside, turned, whole, with_island
from tests.free_cuts import honeycomb
from tests.made_up import group_of

both = pytest.mark.parametrize("with_picture", [True, False], ids=["picture", "blind"])


def places(person):
    return person.document.puzzle.board.places


def on_board(person, place):
    return person.board.view.map(person.board.cells.site_rect(place).center())


def assert_at(place, true):
    assert place.island == true.island
    assert abs(place.at - true.at) < 0.06 and abs(place.spin - true.spin) < 0.06


@both
def test_it_is_shown_whole_and_leads_from_the_edge(newcomer, with_picture):
    person = newcomer.look_at(whole(with_picture))
    assert person.workbench.headline.text() == "0 laid, 20 loose, none missing"
    assert len(person.board.placed) == 20
    person.press("W")
    assert person.selection.piece == CORNER
    assert person.inspector.card.text.startswith("About 1 down, 1 across\nTurn it")
    person.press("L")
    assert person.selection.piece in person.document.puzzle.layout.neighbours(CORNER)
    assert person.workbench.headline.text() == "1 laid, 19 loose, none missing"


@both
@pytest.mark.parametrize("turns", [0, 1])
def test_a_piece_dragged_from_the_tray_snaps_into_its_gap(newcomer, with_picture, turns):
    true = whole().board.places[INNER]
    person = newcomer.look_at(turned(set_aside(whole(with_picture), INNER), turns))
    tray = person.tray.viewport()
    near = on_board(person, true._replace(x=true.x + 0.2, y=true.y - 0.15))
    person.drag(tray, person.in_tray(INNER), seen_from(tray, person.board, near))
    assert_at(places(person)[INNER], true)
    assert person.document.puzzle.board.pins == {INNER} and len(places(person)) == 20
    person.press("Ctrl+Z")
    assert INNER not in places(person)


def test_a_piece_dropped_on_another_stays_there_and_pushes_it_off(newcomer):
    person = newcomer.look_at(whole())
    target = whole().board.places[7]
    person.hold(person.board, person.board.point_of(CORNER), on_board(person, target))
    assert person.board.displaced == 1
    person.release(person.board, on_board(person, target))
    assert abs(places(person)[CORNER].at - target.at) < 0.6
    assert 7 not in places(person) or abs(places(person)[7].at - target.at) > 0.6
    person.drag(person.board, person.board.point_of(CORNER), on_board(person, whole().board.places[CORNER]))
    for piece_id, true in whole().board.places.items():
        assert_at(places(person)[piece_id], true)


def test_a_drop_off_the_picture_is_refused(newcomer):
    person = newcomer.look_at(whole())
    person.drag(person.board, person.board.point_of(INNER), QPointF(3, 3))
    assert person.document.puzzle is whole()
    assert "no room" in person.window.statusBar().remark.text()


def test_the_handle_turns_to_any_angle_and_snaps_near_the_fit(newcomer):
    def swing(degrees):
        person.board.hover(person.board.point_of(INNER))
        pivot, grip = person.board.handle()
        arm = complex(*(grip - pivot).toTuple()) * cmath.rect(1, math.radians(degrees))
        person.drag(person.board, grip, pivot + QPointF(arm.real, arm.imag))

    true = whole().board.places[INNER]
    person = newcomer.look_at(whole())
    person.click(person.board, person.board.point_of(INNER))
    swing(70)
    assert (places(person)[INNER].rotation - true.rotation) % 360 == pytest.approx(70, abs=4)
    swing(-62)
    assert_at(places(person)[INNER], true)
    assert len(places(person)) == 20


def test_the_keys_select_turn_and_move_a_piece_and_it_snaps_back(newcomer):
    true = whole().board.places[6]
    person = newcomer.look_at(whole())
    person.board.setFocus()
    person.press("Right", "Right", "Down")
    assert person.selection.piece in (5, 6)
    person.click(person.board, person.board.point_of(6))
    person.press("R")
    assert (places(person)[6].rotation - true.rotation) % 360 == pytest.approx(15, abs=5)
    person.press("Shift+R")
    assert_at(places(person)[6], true)
    person.press("Ctrl+Right")
    assert places(person)[6].x - true.x > 0.1
    person.press("Ctrl+Left")
    assert_at(places(person)[6], true)


def test_the_move_dialog_brings_a_piece_from_the_tray(newcomer):
    def answer(dialog):
        dialog.row.setValue(1)
        dialog.col.setValue(1)
        dialog.accept()

    person = newcomer.look_at(set_aside(whole(), CORNER))
    person.click(person.tray.viewport(), person.in_tray(CORNER))
    person.will_answer(answer)
    person.press("M")
    assert_at(places(person)[CORNER], whole().board.places[CORNER])


def test_not_here_keeps_a_piece_out_until_it_is_forgotten(newcomer):
    true = whole().board.places[INNER]
    person = newcomer.look_at(whole())
    person.click(person.board, person.board.point_of(INNER))
    person.press("X")
    assert INNER not in places(person) or abs(places(person)[INNER].at - true.at) > 0.5
    person.window.commands["forget-corrections"].trigger()
    person.wait()
    assert_at(places(person)[INNER], true)


def test_an_island_is_parked_or_joined_by_dragging(newcomer):
    person = newcomer.look_at(with_island())
    true = whole().board.places
    person.click(person.board, person.board.point_of(18))
    person.press("I")
    assert set(person.selection.pieces) == set(LAST_COURSE)
    person.drag(person.board, person.board.point_of(18), person.board.point_of(18) + QPointF(0, 150))
    assert person.document.puzzle.board.parked and not person.document.puzzle.board.pins
    person.drag(person.board, person.board.point_of(18), on_board(person, true[18]._replace(y=true[18].y + 0.2)))
    for piece_id in LAST_COURSE:
        assert_at(places(person)[piece_id], true[piece_id])


@both
def test_a_gap_offers_the_loose_piece_that_fits_it(newcomer, with_picture):
    true = whole().board.places[INNER]
    person = newcomer.look_at(set_aside(whole(with_picture), INNER, 4))
    person.click(person.board, on_board(person, true))
    assert person.inspector.title.text() == "Gap"
    assert [each.piece for each in person.workspace.advisor.suggestions] == [INNER]
    person.inspector.choices.setFocus()
    person.inspector.choices.setCurrentRow(0)
    person.push("Put It There")
    person.wait()
    assert_at(places(person)[INNER], true)


def test_a_missing_piece_is_named_and_shown(newcomer):
    person = newcomer.look_at(lacking(whole(), INNER))
    assert person.workbench.headline.text() == "0 laid, 19 loose, 1 missing"
    person.window.commands["all-i-have"].trigger()
    person.wait()
    missing = person.workbench.progress.missing
    assert [missing.item(0).text(), missing.count()] == ["About 3 down, 2 across", 1]
    assert shows(person.board, palette.MISSING, on_board(person, whole().board.places[INNER]))
    assert person.window.commands["export-replacements"].isEnabled()
    person.press("E")
    assert person.inspector.card.text.startswith("Not on the table\nAbout 3 down, 2 across")
    assert person.inspector.card.lying.caption.text() == "Look for this"


def test_overlays_and_sets(newcomer):
    person = newcomer.look_at(doubting(whole(), p7=0.5))
    assert shows(person.board, palette.DOUBTFUL, person.board.point_of(7))
    for key in "125":
        before = pixels(person.board)
        person.press(key)
        assert (pixels(person.board) != before).any()
    person.press("D")
    assert [(each.name, len(each.ids)) for each in person.workspace.display.sets] == [("Edges", 14), ("Inner", 6)]
    person.press("Z")
    zones = person.workspace.display.sets
    assert CORNER in zones[0].ids and sum(len(zone.ids) for zone in zones) == 20


def test_with_no_spoilers_a_point_gives_its_piece_only_when_asked(newcomer):
    person = newcomer.look_at(replace(whole(), no_spoilers=True))
    person.click(person.board, on_board(person, whole().board.places[INNER]))
    assert not person.board.placed and not person.selection.pieces
    person.press("H")
    assert person.selection.piece == INNER and set(person.board.placed) == {INNER}
    person.click(person.photo, person.photo.point_of(4))
    person.press("H")
    assert person.inspector.card.answer.text() == "In the marked region"
    assert person.board.cells.region(places(person)[4]).contains(
        person.board.cells.site_rect(places(person)[4]).center()
    )


@both
@pytest.mark.parametrize("picked", ["nothing", "piece", "several", "tray", "gap", "group"])
def test_every_command_that_is_offered_works(newcomer, with_picture, picked):
    """pytest-qt fails a test on any exception in a slot."""
    puzzle = set_aside(whole(with_picture), INNER)
    puzzle = replace(
        puzzle, groups=(group_of(2, puzzle.photos[0].id, (np.array([(0.0, 0), (20, 0), (20, 10), (0, 10)]),)),)
    )
    person = newcomer
    selection = person.selection
    pick = {
        "nothing": selection.clear,
        "piece": lambda: selection.select([6]),
        "several": lambda: selection.select([6, 7]),
        "tray": lambda: selection.select([INNER]),
        "gap": lambda: selection.select_point(*whole().board.places[INNER][:2]),
        "group": lambda: selection.select_group(puzzle.groups[0]),
    }[picked]
    names = ["laid", "not-there", "turn-right", "move-up", "to-tray", "pin", "filled", "next", "next-doubtful"]
    names += ["next-empty-cell", "next-group", "next-side", "select-island", "turn-board", "no-spoilers"]
    names += ["sort-edges", "sort-corners", "sort-by-shape", "sort-by-colour", "grid"] * (picked == "nothing")
    never = {"filled", "next-side", "sort-corners", "sort-by-shape", "grid"}
    for name in names:
        if person.document.puzzle is not puzzle:
            person.look_at(puzzle)
        pick()
        action = person.window.commands[name]
        assert not (action.isEnabled() and name in never)
        if action.isEnabled():
            action.trigger()
            person.wait()
            person.window.repaint()
    assert not any(group.placed for group in person.document.puzzle.groups)


def test_a_known_piece_in_the_hand_is_turned_from_how_it_lies_now(newcomer, tmp_path):
    scene, _ = honeycomb(chosen=(INNER - 1,))
    Image.fromarray(scene.photo).save(tmp_path / "hand.jpg", quality=92)
    person = newcomer.look_at(replace(whole(), board=edits.toggle_pins(whole().board, [CORNER])))
    person.drop_files(tmp_path / "hand.jpg")
    person.wait()
    hand = person.workspace.hand
    assert abs(hand.spot.at - whole().board.places[INNER].at) < 0.2
    assert abs(hand.spot.spin - cmath.rect(1, math.radians(scene.pieces[0].rotation))) < 0.15
    person.press("L")
    assert person.workbench.headline.text().startswith("1 laid")


def test_the_sample_is_told_for_a_free_cut_saved_and_overruled(newcomer, tmp_path):
    person = newcomer
    person.push("Try a free cut")
    person.wait()
    solved = person.document.puzzle
    assert solved.is_free_cut and sum(map(solved.board.is_sure, solved.board.places)) >= 34
    assert person.workbench.headline.text().endswith("none missing") and solved.count == 36
    person.will_answer(tmp_path / "free.jigsight")
    person.press("Ctrl+Shift+S")
    assert open_project(tmp_path / "free.jigsight").board == solved.board

    person.open_panel("Puzzle")
    cut = person.workbench.setup.cut
    assert cut.currentText() == "Worked out: a free cut"
    cut.setFocus()
    person.press("Down")
    assert person.document.puzzle.hints.cut == "grid" and not person.document.puzzle.is_free_cut
    person.window.commands["undo"].trigger()
    person.wait()
    assert person.document.puzzle.board == solved.board and cut.currentIndex() == 0
