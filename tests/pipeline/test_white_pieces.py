from dataclasses import replace

import numpy as np
import pytest

from pipeline import Job, Puzzle, solve_puzzle
from pipeline.core.table import Table
from pipeline.identity.likeness import Descriptors
from pipeline.identity.recognition import recognise, retakes, second_shots
from pipeline.matching.patches import Patches
from pipeline.notes import Kind
from pipeline.puzzle import SecondShot
from pipeline.seams import seam_evidence
from tests.white_pieces import white_and_shaky


@pytest.fixture(scope="module")
def true(make_true_puzzle):
    return make_true_puzzle((5, 6), seed=1, piece_px=80)


def share_of_mates_first(true, pieces, again=()):
    a, side_a, b, side_b = true.layout.seams.T
    return np.mean(seam_evidence(pieces, Job(), retakes=again).dense()[4 * a + side_a].argmax(axis=1) == 4 * b + side_b)


def test_all_are_recognised_though_some_are_traced_too_roughly_to_be_known_alone(true):
    known, new = (white_and_shaky(true.pieces, 0.0095, photo) for photo in range(2))
    found = recognise(Descriptors(new, Patches.of(new)), Descriptors(known, Patches.of(known)), lambda: None)
    assert found == {piece.id: (piece.id - 100, 0) for piece in new}


def test_a_photo_that_repeats_the_printed_pieces_repeats_the_white_ones_too(true):
    printed = true.pieces[:22]
    again = [replace(piece, id=piece.id + 100, photo=1) for piece in printed]
    first, second = (white_and_shaky(true.pieces[22:], 0.0095, photo) for photo in range(2))
    pieces = (*printed, *first, *again, *second)
    found = second_shots(Table(true.photos * 2, pieces), {}, lambda: Patches.of(pieces), Job())
    assert found == {piece.id + 100: (piece.id, 0) for piece in true.pieces}


def test_more_photos_of_the_same_pieces_tell_more_of_their_mates(true):
    first, *others = (white_and_shaky(true.pieces, 0.008, photo) for photo in range(3))
    assert share_of_mates_first(true, first) < 0.85 < 0.9 < share_of_mates_first(true, first, others)


def test_a_retake_counts_its_sides_as_the_piece_does_and_a_piece_without_one_stands_in(true):
    again = [piece.with_first_side(3) for piece in white_and_shaky(true.pieces[1:], 0, photo=1)]
    shots = {piece.id: SecondShot(piece.id - 100, 1) for piece in again}
    (take,) = retakes(true.pieces, Table(true.photos * 2, (*true.pieces, *again)), shots)
    assert [piece.photo for piece in take] == [0] + [1] * 29
    assert np.array_equal([piece.sides for piece in take], [piece.sides for piece in true.pieces])


@pytest.mark.parametrize(("error", "is_told"), [(0, False), (0.012, True)])
def test_the_person_is_told_where_outlines_are_too_rough_to_decide(true, error, is_told):
    solved = solve_puzzle(Puzzle(true.photos, pieces=tuple(white_and_shaky(true.pieces, error))))
    assert [note.kind for note in solved.advice] == [Kind.ALIKE_SIDES] * is_told
