"""A free cut, and a box with one piece, on the page."""

from dataclasses import replace

import pipeline
from app.drawing import palette
from assets import SAMPLE_PICTURE
from tests.free_boards import CORNER, INNER, doubting, lacking, whole

WHERE = "Where does this piece go?"


def test_a_free_cut_is_laid_piece_by_piece_and_its_gap_is_shown(person, holder):
    true = whole().board.places
    person.look_at(doubting(lacking(whole(), INNER), p7=0.5))
    holder.sees("0 laid, 19 loose (1 in doubt), 1 missing")
    holder.tap("Next piece")
    holder.sees("About 1 down, 1 across")
    holder.tap("Laid")
    holder.sees("1 laid")
    assert person.document.puzzle.board.laid == {CORNER}
    holder.tap("Board")
    holder.tap_at(holder.on_screen("board", *true[7][:2]))
    holder.sees("Perhaps about 2 down")
    holder.tap_at(holder.on_screen("board", *true[INNER][:2]))
    holder.sees("Look for this")
    holder.tap("Close")
    holder.tap("More")
    holder.sees("Worked out: a free cut")
    holder.expects(holder.button("Tabs"), "to_be_disabled")
    holder.tap("That is all I have")
    holder.tap("About 3 down, 2 across")
    holder.sees("Not on the table")
    assert person.selection.hole


def test_the_cut_can_be_overruled(person, holder, monkeypatch):
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)
    person.look_at(whole())
    holder.tap("More")
    holder.tap("Rows and columns")
    person.wait(lambda: person.document.puzzle.hints.cut)
    assert person.document.puzzle.hints.cut == "grid"


def test_the_box_and_one_piece(person, holder, close_up):
    holder.expects(holder.button(WHERE), "to_be_disabled")
    holder.shoot("Photograph the box", SAMPLE_PICTURE)
    holder.sees("Pieces, as printed on the box")
    holder.do(holder.page.locator("#count").fill, "36")
    holder.tap("Use these")
    holder.sees("fill the frame with it")
    assert person.document.puzzle.hints.piece_count == 36 and person.document.puzzle.hints.corners
    holder.expects(holder.button("This is my table now"), "to_be_disabled")
    holder.shoot(WHERE, close_up((4, 1)))
    holder.sees("Bottom left of the picture")
    assert holder.shows(palette.SELECTED, holder.on_screen("board", 1.5, 4.5), within=45)
    holder.tap("Laid")
    holder.sees("1 laid")
    holder.expects("#board .laid", "to_be_visible")


def test_other_places_are_offered_in_doubt(person, holder, close_up, monkeypatch):
    def find_doubting(*arguments):
        found = find(*arguments)
        cut = found.evidence.free
        level = replace(cut.picture, poses=cut.picture.poses._replace(odds=cut.picture.poses.odds * 0 + 20))
        return doubting(replace(found, evidence=replace(found.evidence, free=replace(cut, picture=level))), p1=0.5)

    find = pipeline.find
    monkeypatch.setattr(pipeline, "find", find_doubting)
    person.look_at(pipeline.solve([], SAMPLE_PICTURE, pipeline.Hints(piece_count=36)))
    holder.tap("Skip")
    holder.shoot(WHERE, close_up((4, 1)))
    holder.sees("Perhaps bottom left of the picture")
    holder.expects("#rivals button", "to_have_count", 3)
    holder.expects("#board .rival text", "to_have_count", 3)
    holder.do(holder.page.locator("#rivals button").first.tap)
    holder.sees("Next best place: 2 of")
    holder.do(holder.page.reload)
    holder.sees("Next best place: 2 of")  # and not the lid's corners again
