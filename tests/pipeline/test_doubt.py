"""Rival explanations: a piece of another box, a back, a second shot, another picture. Only what is known is said."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from pipeline import Grid, Hints, InputError, find, reassemble, solve_puzzle
from pipeline.core.table import UnreadCard
from pipeline.images import decode, load_pixels, photo_from_pixels
from pipeline.matching.belonging import own_odds, weigh_rivals
from pipeline.notes import Kind, Note, given_in
from pipeline.project import open_project, save_project
from pipeline.puzzle import Aside
from pipeline.review import proves_grid
from tests.conftest import ring, with_photo_turned
from tests.half_built import as_found, half_built
from tests.pipeline.test_mistakes import cured, other_picture, sure, unsolved

GRID = (5, 6)
CELLS = [(row, col) for row in range(5) for col in range(6)]


@pytest.fixture(scope="module")
def truth(make_true_puzzle):
    return make_true_puzzle(GRID)


def together(first, second):
    """The pieces of the second photo are numbered from 100."""
    more = [replace(piece, id=piece.id + 100, photo=len(first.photos)) for piece in second.pieces]
    return replace(unsolved(first), photos=first.photos + second.photos, pieces=(*first.pieces, *more))


def kinds(puzzle):
    return [note.kind for note in puzzle.advice]


def plain(colour):
    return np.full((300, 360, 3), colour, np.uint8)


def test_a_poor_fit_is_a_stray_only_in_the_company_of_others():
    good, poor = own_odds(np.array([8.0, -8.0]))
    alone = weigh_rivals(np.array([good] * 30 + [poor]), np.zeros(31))
    mixed = weigh_rivals(np.array([good] * 30 + [poor] * 10 + [1.0]), np.repeat([0, 1], [30, 11]))
    assert alone.stray.max() < 0
    assert mixed.stray[:30].max() < -5 < 0 < mixed.stray[30:].min()
    assert max(alone.other_picture, mixed.other_picture) < 0 < weigh_rivals(np.full(9, poor), np.zeros(9)).other_picture


@pytest.mark.parametrize(("own", "seed"), [(20, 0), (20, 4), (6, 4)], ids=["one die", "two dies", "mostly strangers"])
def test_of_two_boxes_mixed_one_is_placed_and_the_other_set_aside(make_true_puzzle, own, seed):
    part = make_true_puzzle(GRID, cells=CELLS[-own:])
    solved = solve_puzzle(together(part, make_true_puzzle(GRID, seed, picture=other_picture())))
    assert solved.board.spots == part.board.spots
    assert solved.aside == dict.fromkeys(range(101, 131), Aside.STRAY)
    assert solved.empty_cells() == CELLS[:-own]
    assert reassemble(solved).board.spots == part.board.spots


@pytest.mark.parametrize("seed", [0, 4], ids=["one die", "two dies"])
@pytest.mark.parametrize("colour", [(120, 170, 230), (90, 140, 60), (200, 40, 160)])
def test_a_plain_stranger_is_not_sure_of_the_last_hole(make_true_puzzle, colour, seed):
    holed = make_true_puzzle(GRID, cells=[cell for cell in CELLS if cell != (2, 2)])
    solved = solve_puzzle(together(holed, make_true_puzzle(GRID, seed, cells=[(2, 2)], picture=plain(colour))))
    assert sure(solved) == holed.board.spots


@pytest.mark.parametrize("first", [0, 1], ids=["beside a whole picture", "for its last hole"])
def test_a_stray_tile_of_like_colours_is_not_sure(make_true_puzzle, first):
    own = make_true_puzzle((3, 4), piece_px=90, tiles=True)
    stray = make_true_puzzle((3, 4), piece_px=90, tiles=True, cells=[(1, 1)], picture=decode(own.picture)[::-1])
    solved = solve_puzzle(replace(together(replace(own, pieces=own.pieces[first:]), stray), picture=None))
    assert sure(solved)
    assert 101 not in sure(solved)


def test_pieces_under_a_large_logo_are_no_strays(truth):
    lid = decode(truth.picture)
    lid[60:180, :240] = other_picture((240, 120))
    solved = solve_puzzle(unsolved(truth, lid))
    assert (sure(solved), solved.aside) == (truth.board.spots, {})


def test_a_grid_that_is_too_small_makes_no_strays(truth):
    assert solve_puzzle(unsolved(truth, grid=(5, 5))).aside == {}


def test_the_odds_of_a_stray_outlast_saving(truth, tmp_path):
    solved = solve_puzzle(unsolved(truth))
    save_project(solved, tmp_path / "saved.jigsight")
    assert reassemble(open_project(tmp_path / "saved.jigsight")).board == reassemble(solved).board


@pytest.mark.parametrize("has_picture", [True, False])
def test_a_dull_piece_that_fits_is_no_back(truth, has_picture):
    dull = next(piece for piece in truth.pieces if truth.board.spots[piece.id].row_col == (2, 2))
    crop = dull.crop.copy()
    crop[..., :3] = 150, 130, 140
    pieces = tuple(replace(dull, crop=crop, back=0.9) if piece is dull else piece for piece in truth.pieces)
    solved = solve_puzzle(replace(unsolved(truth), pieces=pieces, picture=truth.picture if has_picture else None))
    assert (solved.aside, len(solved.board.spots)) == ({}, 30)


def test_plain_pieces_in_a_photo_that_repeats_another_count_once(make_true_puzzle):
    picture = cv2.resize(load_pixels(SAMPLE_PICTURE), (360, 300))
    picture[:130] = 120, 170, 230
    first = make_true_puzzle(GRID, piece_px=90, picture=picture)
    again = make_true_puzzle(GRID, piece_px=100, picture=picture, cells=CELLS[8:22])
    assert solve_puzzle(together(first, with_photo_turned(again))).count == 30


def test_find_gives_another_puzzles_pieces_no_place_however_well_they_join(make_true_puzzle):
    part = make_true_puzzle(GRID, cells=CELLS[:24])
    before = solve_puzzle(replace(unsolved(part), picture=None))
    other = make_true_puzzle((3, 4), 4, piece_px=90, picture=other_picture())
    assert not sure(find(before, other.photos))


def test_find_refuses_another_puzzles_pieces_for_a_full_board(truth, make_true_puzzle):
    before = solve_puzzle(replace(unsolved(truth), picture=None))
    with pytest.raises(InputError, match="seems to be of this puzzle"):
        find(before, make_true_puzzle((3, 4), 4, piece_px=90, picture=other_picture()).photos)


def test_a_picture_that_is_a_small_inset_is_found(truth):
    lid = cv2.GaussianBlur(other_picture((1200, 960)), (0, 0), 2)
    lid[600:900, 780:1140] = decode(truth.picture)
    solved = solve_puzzle(unsolved(truth, lid, piece_count=30))
    assert (solved.board.spots, solved.notes) == (truth.board.spots, ())


@pytest.mark.parametrize(("count", "notes"), [(2, []), (5, [Kind.TOO_FEW])])
def test_a_few_pieces_do_not_make_the_picture_another_puzzles(make_true_puzzle, count, notes):
    few = make_true_puzzle(GRID, cells=CELLS[7::4][:count], picture=other_picture())
    solved = solve_puzzle(unsolved(few, load_pixels(SAMPLE_PICTURE)))
    assert kinds(solved) == notes
    assert not any(map(solved.board.is_sure, solved.by_id))


def test_a_lid_beside_its_box_of_pieces_is_recognised(truth, make_true_puzzle):
    lid = truth.picture
    in_box = [replace(piece, id=piece.id + 100, photo=1) for piece in make_true_puzzle(GRID, 4).pieces[:5]]
    heap = UnreadCard(lid.id, (ring(0, 0, 50, 50),))
    given = replace(unsolved(truth), picture=None, photos=(*truth.photos, lid), unread=(heap,))
    solved = solve_puzzle(replace(given, pieces=(*truth.pieces, *in_box)))
    assert (kinds(solved), solved.board.spots) == ([Kind.TAKEN_AS_PICTURE], truth.board.spots)


def test_where_the_pieces_are_too_plain_to_tell_the_lid_the_person_is_asked(make_true_puzzle):
    few = make_true_puzzle(GRID, cells=[(0, 0), (0, 1)], picture=plain((120, 170, 230)))
    lid = photo_from_pixels(plain((120, 170, 230)), "lid.png")
    asked = solve_puzzle(solve_puzzle(replace(unsolved(few), picture=None, photos=(*few.photos, lid))))
    assert (asked.picture, kinds(asked)) == (None, [Kind.MAY_BE_PICTURE])
    again = cured(asked)
    assert again.picture.name == "lid.png"
    assert Kind.MAY_BE_PICTURE not in kinds(again)


@pytest.mark.parametrize(
    ("hints", "ending"),
    [
        (Hints(), "edge pieces, or give the grid and mark the picture's corners."),
        (Hints(grid=GRID), "edge pieces, or mark the picture's corners."),
        (Hints(((0, 0), (9, 0), (9, 9), (0, 9)), GRID), "Add some edge pieces."),
    ],
)
def test_a_note_does_not_ask_for_what_was_given(hints, ending):
    assert Note(Kind.DOUBTFUL_GRID, given_in(hints)).text.endswith(ending)


def test_one_unread_piece_is_not_called_a_heap(truth):
    one, many = (Note.about(truth.photos[0], Kind.HEAP, count=count).text for count in (1, 12))
    assert "heap" not in one
    assert "If it is a heap" in many


def test_a_finished_puzzle_and_a_half_built_table_the_wrong_way_round():
    solved = solve_puzzle(replace(as_found([CELLS]), picture=half_built().photos[0]))
    assert Kind.SWAPPED in kinds(solved)


def test_nothing_is_said_of_a_photo_that_may_be_the_lid(no_loose_pieces):
    (photo,) = no_loose_pieces.photos
    about = Note.about(photo, Kind.ONLY_JOINED), Note.about(photo, Kind.HEAP, count=9)
    assert kinds(replace(no_loose_pieces, advice=about)) == [Kind.ONLY_JOINED, Kind.HEAP]
    assert kinds(replace(no_loose_pieces, advice=(*about, Note(Kind.SWAPPED, {"picture": "a"})))) == [Kind.SWAPPED]


@pytest.mark.parametrize(("rows", "is_proven"), [(4, False), (5, True), (6, False)])
def test_a_built_frame_proves_the_grid_that_ends_where_its_card_does(rows, is_proven):
    """Six rows are as when a bare table passes for one more row of a plain picture."""
    puzzle = half_built()
    frame, pair = puzzle.groups
    cells = {*frame.cells, *((5, col) for col in range(6))}
    frame = frame.with_cells(cell for cell in cells if cell[0] < rows)
    board = replace(puzzle.board, grid=Grid(rows, 6))
    assert proves_grid(board, puzzle.evidence, replace(puzzle.table, groups=(frame, pair))) == is_proven
