"""Built work that the detector missed or misread, and the picture finds."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from models.scenes.cards import Finish
from pipeline import Hints, InputError, Puzzle, add_photos, solve_puzzle
from pipeline.geometry.shape import make_piece
from pipeline.images import decode, photo_from_pixels
from pipeline.matching.built import comparison
from tests.half_built import CELLS, FRAME, as_found, picture
from tests.laying import COLS, ROWS, Laying
from tests.made_up import change_settings

NO_CUTS_SHOW = Finish(seam=0, relief=0)


def finished():
    laying = Laying().joined(np.ndindex(ROWS, COLS), (250, 180), NO_CUTS_SHOW)
    return photo_from_pixels(np.rot90(laying.photo()).copy(), "table.png"), photo_from_pixels(laying.art, "lid.png")


def test_a_finished_puzzle_whose_cuts_do_not_show_is_all_built():
    photo, lid = finished()
    solved = solve_puzzle(add_photos(Puzzle(picture=lid, hints=Hints(piece_count=ROWS * COLS)), [photo]))
    assert solved.constraints.filled == set(np.ndindex(ROWS, COLS))
    assert (solved.pieces, solved.unread, len(solved.groups)) == ((), (), 1)


def test_the_picture_given_as_the_photo_too_is_not_a_finished_puzzle():
    _, lid = finished()
    with pytest.raises(InputError, match="No loose pieces"):
        add_photos(Puzzle(picture=lid, hints=Hints(piece_count=ROWS * COLS)), [lid])


def test_a_frame_that_was_read_in_part_is_found_whole_with_the_loose_pieces_grid():
    found = as_found([FRAME])
    (group,) = found.groups
    misread = replace(group, lattice=replace(group.lattice, to_photo=group.lattice.to_photo @ np.diag([0.6, 0.6, 1])))
    solved = solve_puzzle(replace(found, groups=(replace(misread, centres=np.zeros((0, 2))),)))
    assert solved.constraints.filled == set(FRAME)
    assert len(solved.board.spots) == len(CELLS) - len(FRAME)


def test_a_lid_beside_a_loose_piece_is_not_built_work():
    found = as_found([FRAME])
    lid = cv2.copyMakeBorder(cv2.GaussianBlur(picture(), (0, 0), 1), 90, 90, 90, 90, cv2.BORDER_CONSTANT)
    solved = solve_puzzle(replace(found, photos=(*found.photos, photo_from_pixels(lid, "lid.jpg"))))
    assert solved.constraints.filled == set(FRAME)
    assert len(solved.groups) == 1


def test_a_member_that_was_also_read_as_loose_joins_its_group(monkeypatch):
    change_settings(monkeypatch, comparison, shows_print_strength=np.inf)  # as if its print did not line up
    found = as_found([FRAME])
    (group,) = found.groups
    outline = group.lattice.in_photo(np.array([(2, 0), (3, 0), (3, 1), (2, 1)]))
    member = make_piece(decode(found.photos[0]), outline, outline, found.next_piece_id, 0)
    solved = solve_puzzle(replace(found, pieces=(*found.pieces, member)))
    assert solved.constraints.filled == set(FRAME)
    assert member.id not in solved.by_id
