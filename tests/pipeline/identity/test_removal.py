"""Piece 6 of `shot_twice` is in all three photos, and piece 7 in the first two."""

import json
from dataclasses import replace

import pytest

import pipeline
from pipeline import Board, InputError
from pipeline.core.table import UnreadCard
from pipeline.export import export_json
from pipeline.project import open_project, save_project
from pipeline.puzzle import Aside
from tests.made_up import group_of


def true_rotation(puzzle, piece_id):
    return puzzle.by_id[piece_id].rotation(puzzle.board.spots[piece_id].turn)


def assert_lies_as(puzzle, piece_id, truth):
    """Its spot turns it as the photo that now shows it needs."""
    [shown] = [piece for piece in truth.pieces if piece.center == pytest.approx(puzzle.by_id[piece_id].center)]
    assert puzzle.board.spots[piece_id].cell == truth.board.spots[shown.id].cell
    assert true_rotation(puzzle, piece_id) == pytest.approx(true_rotation(truth, shown.id), abs=0.2)


def test_every_sighting_of_a_piece_is_listed_with_its_sides_in_one_order(shot_twice):
    sightings = shot_twice.sightings(6)
    assert {i: seen.photo for i, seen in sightings.items()} == {6: 0, 13: 1, 15: 2}
    assert len({tuple(seen.kinds.argmax(axis=1)) for seen in sightings.values()}) == 1
    assert [shot_twice.same_as(i) for i in (6, 13, 14, 15)] == [None, 6, 7, 6]
    assert any(shot.first_side for shot in shot_twice.second_shots.values()), "or no turn is being tested"


def test_the_result_names_the_piece_that_a_second_shot_shows(shot_twice, tmp_path):
    export_json(shot_twice, tmp_path / "a.json")
    listed = {each["id"]: each for each in json.loads((tmp_path / "a.json").read_text())["pieces"]}
    assert [(listed[i]["aside"], listed[i]["same_as"]) for i in (7, 14)] == [(None, None), ("second shot", 7)]


@pytest.mark.parametrize("compared", [True, False])
def test_a_piece_outlives_its_photo(shot_twice, later_shots, compared, tmp_path):
    rest = pipeline.remove_photo(shot_twice if compared else replace(shot_twice, second_shots={}, aside={}), 0)
    assert {piece.id: piece.photo for piece in rest.pieces} == {6: 1, 7: 0, 13: 0}, "the closer photo shows 6"
    assert (rest.board.pins, rest.board.laid, rest.board.bans) == ({6}, {6}, {(7, 0, 0)})
    assert (rest.aside, rest.same_as(13)) == ({13: Aside.DUPLICATE}, 6)
    assert [photo.id for photo in rest.photos] == [photo.id for photo in shot_twice.photos[1:]]
    for puzzle in (rest, pipeline.reassemble(rest)):
        assert_lies_as(puzzle, 6, later_shots[1])
        assert_lies_as(puzzle, 7, later_shots[0])
    export_json(rest, tmp_path / "a.json")
    assert all(abs(each["tilt"]) <= 45 for each in json.loads((tmp_path / "a.json").read_text())["pieces"])


def test_solving_again_leaves_the_number_with_a_piece_that_now_lies_in_a_later_photo(shot_twice, later_shots):
    rest = pipeline.remove_photo(shot_twice, 0)
    solved = pipeline.solve_puzzle(replace(rest, board=Board(), hints=replace(rest.hints, corners=rest.corners)))
    assert solved.aside == {13: Aside.DUPLICATE}
    assert_lies_as(solved, 6, later_shots[1])
    assert_lies_as(solved, 7, later_shots[0])


def test_removing_a_second_shots_photo_leaves_the_piece_alone(shot_twice):
    rest = pipeline.remove_photo(shot_twice, 1)
    assert (rest.by_id[6], rest.board) == (shot_twice.by_id[6], shot_twice.board)
    assert {i: seen.photo for i, seen in rest.sightings(6).items()} == {6: 0, 15: 1}


def test_a_second_shot_takes_the_place_of_a_deleted_piece(shot_twice, later_shots):
    rest = pipeline.reassemble(pipeline.remove_piece(shot_twice, 6))
    assert 6 not in rest.by_id
    assert rest.board.empty_cells() == []
    assert (rest.board.pins, rest.board.laid, rest.same_as(15)) == ({13}, {1, 13}, 13)
    assert rest.aside.keys() == {14, 15}
    assert_lies_as(rest, 13, later_shots[0])


def test_a_second_shot_that_the_person_put_on_the_board_is_a_piece_of_its_own(shot_twice):
    spots = {14 if i == 12 else i: spot for i, spot in shot_twice.board.spots.items()}
    puzzle = replace(shot_twice, board=replace(shot_twice.board, spots=spots, pins=frozenset({14})))
    rest = pipeline.remove_photo(puzzle, 0)
    assert (puzzle.same_as(14), 7 in rest.by_id, rest.board.spots[14]) == (None, False, spots[14])


@pytest.mark.parametrize("remove", [lambda p: pipeline.remove_piece(p, 15), lambda p: pipeline.remove_photo(p, 2)])
def test_a_number_is_not_used_again_even_after_saving(shot_twice, remove, tmp_path):
    save_project(remove(shot_twice), tmp_path / "a.jigsight")
    puzzle = pipeline.remove_piece(open_project(tmp_path / "a.jigsight"), 1)
    assert max(puzzle.by_id) == 14
    assert pipeline.add_piece(puzzle, 0, shot_twice.by_id[1].box).pieces[-1].id == 16


def test_a_photo_takes_its_groups_and_unread_card_with_it(shot_twice):
    ring, ids = (shot_twice.pieces[0].outline,), [photo.id for photo in shot_twice.photos]
    groups = tuple(group_of(4, photo_id, ring, number=number) for number, photo_id in enumerate(ids, 1))
    puzzle = replace(shot_twice, groups=groups, unread=tuple(UnreadCard(photo_id, ring) for photo_id in ids))
    rest = pipeline.remove_photo(puzzle, 2)
    assert (rest.groups, rest.unread, rest.next_group_id) == (groups[:2], puzzle.unread[:2], 4)


def test_one_image_given_twice_has_two_ids(later_shots):
    puzzle = pipeline.add_photos(pipeline.Puzzle(), later_shots[0].photos * 2)
    assert len({photo.id for photo in puzzle.photos}) == 2
    assert [(piece.id, piece.photo) for piece in pipeline.remove_photo(puzzle, 0).pieces] == [(1, 0), (2, 0)]


@pytest.mark.parametrize("index", [-1, 3])
def test_a_photo_that_is_not_there_is_refused(shot_twice, index):
    with pytest.raises(InputError, match="There is no photo"):
        pipeline.remove_photo(shot_twice, index)
