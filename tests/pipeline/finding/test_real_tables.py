"""Tables as people have them, rendered: cloths, mats, joined work and heaps."""

import cv2
import numpy as np
import pytest

from models.scenes.artwork import card_back
from models.scenes.cards import Finish
from models.scenes.chance import filled
from tests.laying import COLS, PX, ROWS, SIZE, Laying, rows_of


def gingham():
    bands = [np.arange(length) // 40 % 2 for length in SIZE]
    return (240 - np.add.outer(bands[1], bands[0])[..., None] * np.array([30, 105, 100])).astype(np.float32)


def mat():
    return cv2.rectangle(filled(SIZE, np.array([215, 180, 110])), (30, 30), (760, 560), (25, 25, 28), -1)


@pytest.mark.parametrize("ground", [gingham, mat])
def test_the_ground_is_no_piece_and_hides_none(ground):
    laying = Laying(ground()).loose(rows_of(4, 3))
    puzzle = laying.found()
    assert laying.all_and_only_in(puzzle)
    assert (puzzle.groups, puzzle.unread, puzzle.notes) == ((), (), ())


def test_pieces_packed_tab_to_tab_are_told_apart():
    laying = Laying().loose(rows_of(6, 4, pitch=1.5))
    assert laying.all_and_only_in(laying.found())


def test_most_of_a_hard_shadow_is_left_out_of_an_outline():
    lamp = Finish(shadow=(0.14, 0.06), shadow_softness=0.006, shadow_depth=0.75)
    laying = Laying().loose(rows_of(4, 3), lamp)
    puzzle = laying.found()
    true, found = (
        np.mean([p.outline.mean(axis=0) for p in own], axis=0) for own in (laying.table.pieces, puzzle.pieces)
    )
    assert laying.all_and_only_in(puzzle)
    area = [
        sum(cv2.contourArea(p.outline.astype(np.float32)) for p in own) for own in (laying.table.pieces, puzzle.pieces)
    ]
    assert area[1] == pytest.approx(area[0], rel=0.06)  # all of it would add a quarter
    assert found == pytest.approx(true, abs=0.04 * PX)


def test_joined_work_is_a_group_and_its_hole_is_no_piece():
    cells = [cell for cell in np.ndindex(5, 6) if cell != (2, 3)]
    laying = Laying().joined(cells, (560, 200)).loose(rows_of(3, 4))
    puzzle = laying.found()
    assert laying.all_and_only_in(puzzle)
    (group,) = puzzle.groups
    assert group.count == pytest.approx(len(cells), rel=0.3)
    assert group.center == pytest.approx((560 + 3 * PX, 200 + 2.5 * PX), abs=PX / 2)


def test_a_photo_of_joined_work_alone_says_so():
    puzzle = Laying().joined(np.ndindex(4, 5), (300, 200)).found()
    assert (len(puzzle.pieces), len(puzzle.groups)) == (0, 1)
    assert puzzle.notes == ("No loose pieces were found in table.png. Its pieces are joined already.",)


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_is_outlined_with_advice_and_little_of_it_is_taken_for_pieces(seed):
    laying = Laying(seed=seed).loose(rows_of(2, 4))
    puzzle = laying.loose(laying.rng.normal((750, 400), 0.9 * PX, (40, 2)), on_top=True).found()
    assert any("If it is a heap, spread it out" in note for note in puzzle.photo_notes[0])
    assert puzzle.unread
    assert 8 <= len(puzzle.pieces) <= 8 + 5
    assert all(np.abs(card.outlines[0] - (750, 400)).max() < 4 * PX for card in puzzle.unread)


def test_a_piece_cut_by_the_edge_is_outlined_and_left_out():
    puzzle = Laying().loose([*rows_of(3, 2), (SIZE[0] - 8, 400)]).found()
    assert (len(puzzle.pieces), len(puzzle.unread)) == (6, 1)
    assert puzzle.notes[-1].startswith("The edge of table.png cuts through a piece")


def test_bare_card_is_told_from_print():
    laying = Laying().loose(rows_of(4, 2))
    back = card_back(np.random.default_rng(1), (COLS * PX, ROWS * PX), PX)
    puzzle = laying.loose(rows_of(2, 1, corner=(110, 500)), Finish(relief=0), back).found()
    assert [piece.back > 0.5 for piece in puzzle.pieces] == [False] * 8 + [True] * 2
