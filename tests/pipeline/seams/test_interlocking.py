from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline.assembly import assemble
from pipeline.core.evidence import Evidence
from pipeline.errors import Cancelled
from pipeline.seams import flat_evidence, seam_evidence
from pipeline.seams.interlocking.alignment import align
from pipeline.seams.interlocking.correction import correct
from pipeline.seams.interlocking.sides import read_sides
from pipeline.system.job import Job


@pytest.fixture(scope="module")
def puzzle(make_true_puzzle):
    return make_true_puzzle((4, 5), seed=1, piece_px=80)


def true_pairs(puzzle):
    a, side_a, b, side_b = puzzle.layout.seams.T
    return 4 * a + side_a, 4 * b + side_b


def share_ranked_first(puzzle, pieces):
    first, second = true_pairs(puzzle)
    return np.mean(seam_evidence(pieces, Job()).dense()[first].argmax(axis=1) == second)


def in_another_photo(piece, scale, exposure):
    crop = cv2.resize(piece.crop, None, fx=scale, fy=scale) * (exposure, exposure, exposure, 1)
    sides = (piece.sides - piece.origin + 0.5) * scale - 0.5
    return replace(piece, photo=1, sides=sides, crop=crop.astype(np.uint8), origin=(0, 0))


def test_evidence_is_symmetric_bounded_and_favours_true_mates(puzzle):
    seams = seam_evidence(puzzle.pieces, Job()).dense()
    assert np.allclose(seams, seams.T)
    assert seams.min() > -9
    assert seams[true_pairs(puzzle)].min() > 2
    assert np.count_nonzero(seams > 2) == 2 * len(true_pairs(puzzle)[0])


def test_flat_sides_are_those_on_the_frame(puzzle):
    assert np.count_nonzero(flat_evidence(puzzle.pieces) > 0) == 2 * (4 + 5)


def test_photos_may_differ_in_scale_and_exposure(puzzle):
    pieces = [in_another_photo(piece, 1.7, 0.75) if piece.id % 2 else piece for piece in puzzle.pieces]
    assert share_ranked_first(puzzle, pieces) == 1


def test_shape_alone_is_enough_for_a_white_puzzle(puzzle):
    assert share_ranked_first(puzzle, [replace(p, crop=np.full_like(p.crop, 240)) for p in puzzle.pieces]) > 0.9


def test_pieces_that_do_not_touch_are_never_surely_joined(puzzle):
    apart = [p for p in puzzle.pieces if sum(puzzle.board.spots[p.id][:2]) % 2]
    evidence = Evidence(tuple(p.id for p in apart), seams=seam_evidence(apart, Job()), flat=flat_evidence(apart))
    assert not any(map(assemble(evidence).is_sure, evidence.ids))


def test_sure_seams_undo_a_slanted_camera(puzzle):
    pieces = [replace(piece, sides=piece.sides * (1, 0.9)) for piece in puzzle.pieces]
    sides, pairs = read_sides(pieces, Job(), ""), true_pairs(puzzle)
    before, after = (np.abs(align(each, *pairs).gaps).mean() for each in (sides, correct(sides, *pairs)))
    assert after < before / 2


@pytest.mark.parametrize("count", [0, 1, 2])
def test_very_few_pieces(puzzle, count):
    seams = seam_evidence(puzzle.pieces[:count], Job()).by_piece()
    assert seams.shape == (count, 4, count, 4)
    assert np.isfinite(seams).all()


def test_a_collapsed_side_harms_no_other(puzzle):
    sides = puzzle.pieces[0].sides.copy()
    sides[1] = sides[1, 0]
    assert share_ranked_first(puzzle, [replace(puzzle.pieces[0], sides=sides), *puzzle.pieces[1:]]) > 0.9


def test_it_can_be_cancelled(puzzle):
    job = Job()
    job.stop.set()
    with pytest.raises(Cancelled):
        seam_evidence(puzzle.pieces, job)


@pytest.mark.parametrize("known_seams", [0, 3, 12, 31])
def test_the_seams_of_an_earlier_solve_lead_to_the_same_mates_even_if_one_is_wrong(puzzle, known_seams):
    first, second = true_pairs(puzzle)
    known = np.stack([first, second])[:, :known_seams]
    known[1, :2] = known[1, 1::-1].copy()
    seams = seam_evidence(puzzle.pieces, Job(), known).dense()
    assert np.array_equal(seams[first].argmax(axis=1), second)


def test_part_of_a_box_gives_sure_islands_that_are_right(make_true_puzzle):
    whole = make_true_puzzle((6, 8), seed=2, piece_px=80)
    half = [whole.pieces[index] for index in np.sort(np.random.default_rng(0).permutation(48)[:20])]
    board = assemble(Evidence(tuple(p.id for p in half), seams=seam_evidence(half, Job()), flat=flat_evidence(half)))
    sure = [i for i in board.spots if board.is_sure(i)]
    assert len(sure) >= 10
    moves = {}
    for piece_id in sure:
        spot, true = board.spots[piece_id], whole.board.spots[piece_id]
        turn = (spot.turn - true.turn) % 4
        move = turn, complex(spot.col, spot.row) - 1j**turn * complex(true.col, true.row)
        assert moves.setdefault(spot.island, move) == move
