"""The odds choose the words: a fact, perhaps, or "I can't tell" with something to try."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QPushButton

import pipeline
from app.drawing import palette
from app.state import wording
from assets import SAMPLE_PICTURE
from pipeline import edits, export
from pipeline.board import Board, Grid
from pipeline.core.evidence import Evidence
from pipeline.hints import Hints
from pipeline.puzzle import Aside
from tests.app.window.person import shows
from tests.free_boards import close_up, doubting

WHOLE = ((0, 0), (1000, 0), (1000, 1000), (0, 1000))


def buttons(panel):
    return {each.text() for each in panel.findChildren(QPushButton) if each.isVisible()}


def test_a_piece_is_a_fact_or_perhaps_or_not_told(newcomer, true_puzzle):
    person = newcomer.look_at(doubting(true_puzzle, p1=0.95, p2=0.45, p3=0.005))
    texts = []
    for piece_id in (1, 2, 3):
        person.click(person.photo, person.photo.point_of(piece_id))
        texts.append(person.inspector.card.text)
    assert texts[0].startswith("Row ") and texts[0].endswith("Sure: 95%")
    assert texts[1].startswith("Perhaps row ") and texts[1].endswith("45% likely")
    assert texts[2].startswith("I can't tell\n") and "Try " in texts[2] and "olumn" not in texts[2]
    assert "Laid" not in buttons(person.inspector) and not person.window.commands["laid"].isEnabled()


def test_what_next_passes_over_a_guess(newcomer, true_puzzle):
    puzzle = doubting(true_puzzle, p3=0.005)
    person = newcomer.look_at(replace(puzzle, board=edits.toggle_laid(puzzle.board, set(puzzle.by_id) - {3})))
    person.press("W")
    assert person.selection.is_empty
    assert person.window.statusBar().remark.text().startswith("I can't tell where any other piece goes")


def test_a_region_hint_shows_its_doubt_and_a_guess_gives_none(newcomer, true_puzzle):
    person = newcomer.look_at(replace(doubting(true_puzzle, p2=0.25, p3=0.1), no_spoilers=True))
    person.click(person.photo, person.photo.point_of(2))
    person.press("H")
    assert person.inspector.card.answer.text() == "Perhaps in the marked region"
    person.click(person.photo, person.photo.point_of(3))
    assert person.inspector.card.answer.text() == "I can't tell" and not person.window.commands["hint"].isEnabled()


@pytest.fixture
def ask_with(newcomer, tmp_path, monkeypatch):
    """Shows the lid a real piece, but with this much confidence in its best place."""

    def ask(chance):
        def find_added(*arguments):
            found = find(*arguments)
            cut = found.evidence.free
            level = replace(cut.picture, poses=cut.picture.poses._replace(odds=cut.picture.poses.odds * 0 + 20))
            found = replace(found, evidence=replace(found.evidence, free=replace(cut, picture=level)))
            return replace(found, board=replace(found.board, confidence=dict.fromkeys(found.board.placed, chance)))

        find = pipeline.find_added
        monkeypatch.setattr(pipeline, "find_added", find_added)
        newcomer.look_at(pipeline.solve([], SAMPLE_PICTURE, Hints(WHOLE, piece_count=36)))
        newcomer.drop_files(close_up(tmp_path / "hand.jpg", (4, 1)))
        newcomer.wait()
        return newcomer.workbench.in_hand

    return ask


def test_in_doubt_three_other_places_are_ringed_and_one_can_be_chosen(newcomer, ask_with):
    panel = ask_with(0.5)
    hand = newcomer.workspace.hand
    assert panel.card.answer.text() == "Perhaps bottom left of the picture"
    assert list(hand.rivals) == [1, 2, 3] and panel.rivals.count() == 3
    board = newcomer.board
    ring = board.view.map(board.cells.site_rect(hand.rivals[1].site).center())
    assert shows(board, palette.DOUBTFUL, ring, 90)
    newcomer.click(board, ring)
    assert hand.rank == 1 and "Next best place: 2 of" in panel.card.text
    newcomer.click(panel.rivals.viewport(), panel.rivals.visualItemRect(panel.rivals.item(0)).center())
    assert hand.rank == 0


def test_a_guess_in_the_hand_has_no_ring_and_no_laid_button(newcomer, ask_with):
    panel = ask_with(0.005)
    assert panel.card.answer.text() == "I can't tell" and "Try " in panel.card.text
    assert not shows(newcomer.board, palette.SELECTED)
    assert not buttons(panel) & {"Laid", "Not There"} and not newcomer.window.commands["laid"].isEnabled()


def test_a_ticked_piece_in_the_hand_is_laid_and_not_sure(newcomer, sample_in_progress, tmp_path):
    piece_id = sample_in_progress.board.occupants()[0, 1, 2]
    ticked = replace(sample_in_progress, board=edits.toggle_laid(sample_in_progress.board, [piece_id]))
    person = newcomer.look_at(pipeline.reassemble(ticked))
    person.drop_files(close_up(tmp_path / "hand.jpg", (1, 2)))
    person.wait()
    assert person.workbench.in_hand.card.text == "Row 2, column 3\nLaid"


def test_no_replacement_is_offered_while_every_piece_has_been_seen(newcomer, true_puzzle):
    person = newcomer.look_at(replace(true_puzzle, board=edits.to_tray(true_puzzle.board, [5])))
    person.window.commands["all-i-have"].trigger()
    person.wait()
    assert "Print Replacements…" not in buttons(person.workbench.progress)
    assert not person.window.commands["export-replacements"].isEnabled()
    person.look_at(pipeline.remove_piece(true_puzzle, 5))
    assert person.window.commands["export-replacements"].isEnabled()


def test_a_size_that_is_only_a_guess_does_not_name_the_puzzle(true_puzzle):
    unnamed = replace(true_puzzle, hints=Hints())
    assert wording.project_name(unnamed) == "Puzzle of 12"
    assert wording.project_name(replace(unnamed, evidence=Evidence(grid_chance=0.5))) == "New puzzle"
    assert wording.project_name(replace(unnamed, board=Board(Grid(2, 2)))) == "New puzzle"


def test_the_count_of_the_doubtful_is_that_of_their_list(islands_puzzle):
    puzzle = replace(islands_puzzle, hints=Hints(grid=(3, 3)))
    spots = puzzle.board.spots
    chosen = sorted(min(i for i in spots if spots[i].island == island) for island in (0, 1))
    summary = export.summary(doubting(puzzle, **{f"p{i}": 0.5 for i in chosen}))
    assert "two pieces are doubtful" in summary and f"Doubtful: pieces {chosen[0]}, {chosen[1]}." in summary


def test_a_stray_is_only_perhaps_one_while_much_is_open(true_puzzle):
    few = replace(true_puzzle, pieces=true_puzzle.pieces[:3], aside={1: Aside.STRAY})
    few = replace(few, board=edits.lift(few.board, set(true_puzzle.by_id) - {2, 3}))
    assert "one piece is perhaps from another puzzle" in export.completeness(few)
    assert wording.facts(few, 1, 0)[1].startswith("Perhaps")
