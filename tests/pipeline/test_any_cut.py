"""Cuts with no rows and columns, and the box with one piece, from true outlines to places."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from assets import SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline import solve_puzzle
from pipeline.following.asking import find_added, with_laid
from pipeline.following.updating import as_table_now
from pipeline.geometry.shape import make_piece
from pipeline.hints import Hints
from pipeline.images import load_photo, load_pixels, photo_from_pixels
from pipeline.puzzle import Puzzle
from tests.free_cuts import COUNT, honeycomb, solved_honeycomb, unsolved

NEAR = 0.25  # of a piece


def with_scene(puzzle, scene):
    """As adding its photo would leave the puzzle."""
    seen = unsolved(scene)
    first = puzzle.next_piece_id - 1
    pieces = [replace(piece, id=first + piece.id, photo=len(puzzle.photos)) for piece in seen.pieces]
    return replace(puzzle, photos=(*puzzle.photos, *seen.photos), pieces=(*puzzle.pieces, *pieces))


def misses(places, points):
    """How far each place is from its true point, in pieces, once the board is turned and scaled to suit."""
    at = np.array([place.at for place in places])
    design = np.column_stack([points @ np.array([1, 1j]), np.ones(len(at))])
    return np.abs(design @ np.linalg.lstsq(design, at)[0] - at)


def in_picture(puzzle, piece_id):
    """In the picture's pixels, which the honeycomb fills."""
    place = puzzle.board.places[piece_id]
    return np.array([place.x, place.y]) / puzzle.evidence.free.picture.size * puzzle.picture.size


def true_numbers(scene, pieces):
    centres = [(piece.face[0].real, piece.face[0].imag) for piece in pieces]
    return KDTree([true.centre for true in scene.pieces]).query(centres)[1].tolist()


@pytest.mark.parametrize("with_picture", [True, False], ids=["with the picture", "without"])
@pytest.mark.parametrize("zigzag", [0.17, 0], ids=["hexagons", "bricks"])
def test_the_cut_is_told_from_the_pieces_and_put_together(with_picture, zigzag):
    scene, points = honeycomb(seed=1, zigzag=zigzag)
    board = solve_puzzle(unsolved(scene, with_picture)).board
    places = [board.places[piece_id] for piece_id in range(1, COUNT + 1)]
    assert board.grid == (0, 0)
    assert {place.island for place in places} == {0}
    assert misses(places, points).max() < NEAR
    assert sum(map(board.is_sure, board.places)) >= 0.9 * COUNT


def test_a_piece_of_another_cut_does_not_fill_the_hole():
    scene, _ = honeycomb()
    other, _ = honeycomb(seed=5)
    puzzle = unsolved(scene, with_picture=False, cut="free")
    stranger = unsolved(other).by_id[10]
    board = solve_puzzle(replace(puzzle, pieces=tuple((puzzle.by_id | {10: stranger}).values()))).board
    assert not board.is_sure(10)
    assert sum(map(board.is_sure, board.places)) >= 0.8 * COUNT


def test_a_grid_with_misread_corners_is_solved_as_a_grid():
    scene = render_scene(load_pixels(SAMPLE_PICTURE), (4, 5), seed=3)
    pieces = []
    for piece_id, true in enumerate(scene.pieces, 1):
        ring = make_piece(scene.photo, true.outline, true.corners, piece_id, 0).outline
        corners = ring[18 :: len(ring) // 4] if piece_id % 3 else true.corners
        pieces.append(make_piece(scene.photo, true.outline, corners, piece_id, 0))
    puzzle = solve_puzzle(Puzzle((photo_from_pixels(scene.photo, "table.jpg"),), pieces=tuple(pieces)))
    spots = [puzzle.board.spots[piece.id] for piece in pieces]
    cells = np.array([complex(spot.col, spot.row) for spot in spots])
    true_cells = np.array([complex(true.col, true.row) for true in scene.pieces])
    assert sorted(puzzle.board.grid) == [4, 5]
    assert any(np.allclose(cells - cells[0], (true_cells - true_cells[0]) * 1j**turn) for turn in range(4))


def test_the_table_now_keeps_numbers_and_places():
    before = solved_honeycomb()
    left = tuple(range(6, COUNT))
    scene, _ = honeycomb(left)
    after = as_table_now(before, with_scene(before, scene))
    loose = list(after.on_table)
    assert [piece.id for piece in loose] == [left[number] + 1 for number in true_numbers(scene, loose)]
    assert len(loose) == len(left)
    for piece, number in zip(loose, true_numbers(scene, loose), strict=True):
        place = after.board.places[piece.id]
        assert abs(place.at - before.board.places[piece.id].at) < NEAR
        assert abs((place.rotation - scene.pieces[number].rotation + 180) % 360 - 180) < 5


@pytest.mark.parametrize("count", [COUNT, None])
def test_the_lid_alone_places_one_piece_after_another_and_none_overrules_it(count):
    puzzle = solve_puzzle(Puzzle(picture=load_photo(SAMPLE_PICTURE), hints=Hints(piece_count=count)))
    piece_px = np.prod(puzzle.picture.size) ** 0.5 / COUNT**0.5
    sure = 0
    for number in (9, 6, 13, 10, 5):
        scene, points = honeycomb((number,))
        found = find_added(puzzle, with_scene(puzzle, scene))
        (piece,) = found.pieces
        if found.board.is_sure(piece.id):
            sure += 1
            assert np.hypot(*(in_picture(found, piece.id) - points[0])) < NEAR * piece_px
        puzzle = solve_puzzle(with_laid(puzzle, found, piece.id, found.board.places[piece.id]))
        assert np.allclose(in_picture(puzzle, piece.id), in_picture(found, piece.id), atol=1)
        assert not [note for note in puzzle.advice if note.hints]
    assert sure >= 3
    assert len(puzzle.board.laid) == 5
    assert puzzle.board.grid == (0, 0)
