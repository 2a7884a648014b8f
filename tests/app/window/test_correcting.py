from dataclasses import replace

from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from app.drawing import palette
from pipeline import edits
from pipeline.board import Spot
from tests.app.window.person import CTRL, LEFT, PLAIN, pixels, seen_from, shows


def test_a_drag_previews_pins_and_is_one_undo_step(person):
    before, held, other = person.document.puzzle, person.piece_in(0, 0), person.piece_in(1, 2)
    person.hold(person.board, person.cell(0, 0), person.cell(1, 2))
    assert person.document.puzzle is before
    assert shows(person.board, palette.SELECTED)
    person.release(person.board, person.cell(1, 2))
    assert person.piece_in(1, 2) == held
    assert person.piece_in(0, 0) == other or other not in person.spots
    assert person.document.puzzle.board.pins == {held}

    after = person.document.puzzle
    person.press("Ctrl+Z")
    assert person.document.puzzle is before
    person.press("Ctrl+Shift+Z")
    assert person.document.puzzle is after


def test_the_rest_is_solved_again_and_what_moved_is_shown(newcomer, true_puzzle):
    true = true_puzzle.board.spots
    wrong = {**true, 1: true[2], 2: true[3], 3: true[1]}
    person = newcomer.look_at(replace(true_puzzle, board=replace(true_puzzle.board, spots=wrong)))
    person.click(person.board, person.board.point_of(12))
    person.press("P")
    assert person.spots == true
    assert person.document.revision.moved == {1, 2, 3}
    assert shows(person.board, palette.MOVED)
    assert "3 pieces moved" in person.window.statusBar().remark.text()
    person.press("Ctrl+Z")
    assert person.spots == wrong


def test_a_drag_that_is_escaped_or_ends_nowhere_changes_nothing(person):
    person.hold(person.board, person.cell(0, 0), person.cell(1, 1))
    person.press("Esc")
    person.release(person.board, person.cell(1, 1))
    person.drag(person.board, person.cell(0, 0), QPointF(3, 3))
    assert not person.document.history.canUndo()


def test_dragging_to_the_tray_and_back_finds_the_turn(person):
    piece_id = next(i for i, spot in person.spots.items() if spot.turn)
    spot, tray = person.spots[piece_id], person.tray.viewport()
    person.drag(person.board, person.cell(*spot[:2]), seen_from(person.board, tray, tray.rect().center()))
    assert piece_id not in person.spots
    person.drag(tray, person.in_tray(piece_id), seen_from(tray, person.board, person.cell(*spot[:2])))
    assert person.spots[piece_id] == spot


def test_several_pieces_move_as_one(person):
    pair = person.piece_in(0, 0), person.piece_in(0, 1)
    person.click(person.board, person.cell(0, 0))
    person.click(person.board, person.cell(0, 1), CTRL)
    person.drag(person.board, person.cell(0, 0), person.cell(2, 3))
    assert not person.document.history.canUndo(), "the second would be off the board"
    person.drag(person.board, person.cell(0, 0), person.cell(2, 1))
    assert (person.piece_in(2, 1), person.piece_in(2, 2)) == pair
    assert person.document.history.count() == 1


def test_turning_by_key_and_by_handle(person):
    person.click(person.board, person.cell(1, 1))
    piece_id = person.selection.piece
    start, turns = person.spots[piece_id].turn, []
    middle, handle = person.board.handle()
    for gesture in (
        lambda: person.press("R"),
        lambda: person.click(person.board, handle),
        lambda: person.press("Shift+R"),
        lambda: person.drag(person.board, handle, middle - (handle - middle)),
    ):
        gesture()
        turns.append((person.spots[piece_id].turn - start) % 4)
    assert turns == [1, 2, 1, 3]
    assert person.piece_in(1, 1) == piece_id


def test_a_turned_board_is_dragged_as_it_is_seen(person):
    held = person.piece_in(0, 0)
    person.press("Ctrl+R")
    assert person.cell(0, 0).x() > person.cell(2, 0).x()
    person.drag(person.board, person.cell(0, 0), person.cell(2, 3))
    assert person.piece_in(2, 3) == held


def test_moving_by_key(person):
    held = person.piece_in(0, 0)
    person.press("Right", "Ctrl+Down", "Ctrl+Right")
    assert person.piece_in(1, 1) == held
    person.press("T")
    assert held not in person.spots

    def first_row_third_column(dialog):
        QTest.keyClicks(dialog.row, "1")
        dialog.col.selectAll()
        QTest.keyClicks(dialog.col, "3")
        person.push("Move", dialog)

    person.press("Ctrl+R")
    person.will_answer(first_row_third_column)
    person.press("M")
    assert "Row 1, column 3" in person.inspector.card.text
    assert person.piece_in(0, 0) == held


def test_moving_by_key_starts_from_the_cell_as_shown(person):
    def note_the_cell(dialog):
        offered.append(f"Row {dialog.row.value()}, column {dialog.col.value()}")
        person.push("Cancel", dialog)

    offered = []
    person.click(person.board, person.cell(1, 2))
    person.press("Ctrl+R")
    person.will_answer(note_the_cell)
    person.press("M")
    assert offered[0] in person.inspector.card.text


def test_not_here_keeps_the_piece_out_of_that_cell(person):
    person.click(person.board, person.cell(1, 1))
    piece_id = person.selection.piece
    person.press("X")
    assert person.piece_in(1, 1) != piece_id
    person.window.commands["forget-corrections"].trigger()
    person.wait()
    assert person.piece_in(1, 1) == piece_id


def test_an_alternative_is_shown_and_then_taken(newcomer, true_puzzle):
    doubtful = replace(true_puzzle.board, confidence=dict.fromkeys(true_puzzle.by_id, 0.4))
    person = newcomer.look_at(replace(true_puzzle, board=doubtful))
    person.click(person.board, person.cell(1, 1))
    piece_id, choices = person.selection.piece, person.inspector.choices
    spot = person.workspace.advisor.suggestions[0].spot
    person.click(choices.viewport(), choices.visualItemRect(choices.item(0)).center())
    assert shows(person.board, palette.SUGGESTED)
    person.push("Put It There")
    person.wait()
    assert person.spots[piece_id] == spot


def test_a_wrong_pin_does_not_hide_the_best_place(person):
    person.drag(person.board, person.cell(0, 0), person.cell(1, 2))
    assert person.inspector.choices.item(0).text().startswith("Row 1, column 1")


def test_an_empty_cell_offers_its_best_pieces(newcomer, true_puzzle):
    person = newcomer.look_at(replace(true_puzzle, board=edits.to_tray(true_puzzle.board, [6])))
    spot = true_puzzle.board.spots[6]
    person.click(person.board, person.cell(*spot[:2]))
    assert person.inspector.choices.item(0).text().startswith("A: piece 6")
    assert shows(person.photo, palette.SUGGESTED)
    person.inspector.choices.setFocus()
    person.press("Home", "Return")
    assert person.spots[6] == spot


def test_a_false_piece_is_deleted(person):
    person.click(person.photo, person.photo.point_of(5))
    person.press("Del")
    assert 5 not in person.document.puzzle.by_id
    assert not person.selection.pieces
    person.press("Ctrl+Z")
    assert 5 in person.spots


def test_an_island_is_dragged_aside_turned_and_joined_as_one(newcomer, islands_puzzle, true_puzzle):
    person = newcomer.look_at(islands_puzzle)
    island = [i for i, spot in person.spots.items() if spot.island]
    QTest.mouseDClick(person.board, LEFT, PLAIN, person.board.point_of(island[0]).toPoint())
    assert set(person.selection.pieces) == set(island)

    person.press("-", "-")
    person.drag(person.board, person.board.point_of(island[0]), person.cell(1, 5))
    assert [person.board.cells.layout.cell_of(person.spots[i]) for i in island] == [(1, 5), (2, 5), (3, 5)]
    assert not person.document.puzzle.board.pins

    person.press("R")
    assert [person.spots[i][:2] for i in island] == [(0, 2), (0, 1), (0, 0)]
    person.press("Shift+R")
    person.drag(person.board, person.board.point_of(island[0]), person.cell(0, 3))
    assert person.spots == true_puzzle.board.spots
    assert person.document.puzzle.board.grid == (3, 4)


def test_a_side_shows_its_mates_in_the_photo(newcomer, islands_puzzle):
    person = newcomer.look_at(islands_puzzle)
    piece_id, below = person.piece_in(0, 1), person.piece_in(1, 1)
    person.click(person.board, person.cell(0, 1))
    before, close_up = pixels(person.photo), person.inspector.card.lying
    bottom = (2 - person.spots[piece_id].turn) % 4
    person.click(close_up, close_up.pose.map(QPointF(*islands_puzzle.by_id[piece_id].sides[bottom].mean(axis=0))))
    assert person.selection.side == bottom
    best = person.workspace.advisor.suggestions[0]
    assert (best.piece, best.spot) == (below, Spot(1, 1, person.spots[below].turn))
    assert (pixels(person.photo) != before).any()
    assert shows(person.photo, palette.SUGGESTED)

    side = person.selection.side
    person.press("S")
    assert person.selection.side == (side + 1 if side < 3 else None)
