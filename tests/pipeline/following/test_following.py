from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline import InputError, Job, Puzzle, as_table_now, edits, find_added, mostly_known, solve_puzzle, warm_up
from pipeline.core.lattice import Lattice, centres_of
from pipeline.core.table import Group
from pipeline.following.arrivals import STAGE as RECOGNISING
from pipeline.identity.removal import link_second_shots
from pipeline.images import decode, photo_from_pixels
from pipeline.matching.patches import Patches
from pipeline.project import open_project, save_project
from pipeline.puzzle import Aside
from tests.conftest import ring, with_photo_turned
from tests.half_built import CELLS, FRAME, PAIR, as_found, cells_of, half_built, with_photos_of
from tests.pipeline.test_mistakes import other_picture

ROW = [(1, 1), (1, 2), (1, 3)]
LATER = ([*FRAME, *ROW], PAIR)


@pytest.fixture(scope="module")
def first():
    return solve_puzzle(as_found())


@pytest.fixture(scope="module")
def foreign(make_true_puzzle):
    return make_true_puzzle((3, 4), seed=7, picture=other_picture())


def now(puzzle, *table, **more):
    return as_table_now(puzzle, with_photos_of(puzzle, as_found(*table, **more)))


def ids_at(puzzle, cells):
    return {i for i, cell in cells_of(puzzle, puzzle.pieces).items() if cell in cells}


def test_pieces_keep_their_numbers_pins_and_bans_and_those_built_in_are_laid(first):
    (pinned,), (banned,) = ids_at(first, [(3, 1)]), ids_at(first, [(3, 4)])
    before = replace(first, board=replace(first.board, pins=frozenset({pinned}), bans=frozenset({(banned, 3, 3)})))
    after = now(before, LATER)
    assert after.board.spots == first.board.spots
    assert (after.board.pins, after.board.bans) == (before.board.pins, before.board.bans)
    assert after.board.laid == ids_at(first, ROW)
    assert (after.count, after.unseen, after.constraints.filled) == (7, [], {*FRAME, *ROW, *PAIR})
    truth = half_built(LATER)
    seen = {piece.center: truth.board.spots[piece.id] for piece in truth.pieces}
    for piece in after.on_table:
        (true,) = (each for each in truth.pieces if np.allclose(each.center, piece.center))
        spot, true_spot = after.board.spots[piece.id], seen[true.center]
        assert (spot[:2], piece.rotation(spot.turn)) == (
            true_spot[:2],
            pytest.approx(true.rotation(true_spot.turn), abs=0.2),
        )


def test_a_piece_that_is_not_seen_is_listed_and_keeps_its_place_until_it_turns_up(first):
    after = now(first, missing=[(3, 3)])
    assert set(after.unseen) == ids_at(first, [(3, 3)])
    assert after.board.spots == first.board.spots
    again = now(after)
    assert (again.unseen, again.by_id.keys(), len(again.photos)) == ([], first.by_id.keys(), 1)


def test_a_photo_of_part_of_the_table_does_not_unbuild_the_rest(first):
    after = now(first, [PAIR], missing=[*FRAME, *ROW])
    assert after.constraints.filled == first.constraints.filled
    assert set(after.unseen) == ids_at(first, ROW)
    assert solve_puzzle(after).constraints.filled == first.constraints.filled


def test_pieces_taken_out_again_are_loose(first):
    after = now(now(first, LATER))
    assert (after.board.laid, after.constraints.filled) == (frozenset(), first.constraints.filled)
    assert after.board.spots == first.board.spots


def test_with_no_picture_pieces_are_found_in_the_group_that_they_joined():
    before = solve_puzzle(replace(as_found([FRAME]), picture=None))
    after = now(before, [[*FRAME, *ROW]])
    truth = half_built([FRAME])
    assert after.board.laid == ids_at(truth, ROW)
    assert (after.by_id.keys(), [group.count for group in after.groups]) == (before.by_id.keys(), [21])


def test_plain_pieces_are_recognised_by_their_outlines(make_true_puzzle):
    white = np.full((50, 50, 3), 235, np.uint8)
    before, later = (make_true_puzzle((4, 5), piece_px=px, picture=white) for px in (80, 95))
    before = solve_puzzle(Puzzle(before.photos, pieces=before.pieces))
    after = as_table_now(before, with_photos_of(before, later))
    shown = {tuple(np.round(piece.center)): later.board.spots[piece.id][:2] for piece in later.pieces}
    true_cells = cells_of(make_true_puzzle((4, 5), piece_px=80, picture=white))
    assert {piece.id: shown[tuple(np.round(piece.center))] for piece in after.on_table} == true_cells


def test_plain_pieces_in_overlapping_photos_count_once(make_true_puzzle):
    whole = make_true_puzzle((4, 5), picture=np.full((50, 50, 3), 235, np.uint8))
    shift = whole.photos[0].size[0] // 3
    right = [p for p in whole.pieces if p.origin[0] > shift]
    moved = tuple(
        replace(p, sides=p.sides - np.float32((shift, 0)), origin=(p.origin[0] - shift, p.origin[1])) for p in right
    )
    both = link_second_shots(with_photos_of(whole, replace(whole, pieces=moved)))
    assert (len(right) > 5, both.count) == (True, 20)


@pytest.mark.parametrize("with_picture", [True, False])
def test_another_puzzle_and_an_empty_table_are_refused(first, foreign, with_picture):
    before = first if with_picture else solve_puzzle(replace(as_found(), picture=None))
    empty = Puzzle((photo_from_pixels(np.full((90, 90, 3), 99, np.uint8), "bare.png"),))
    with pytest.raises(InputError, match=r"Nothing in photo\.jpg seems to be of this puzzle"):
        as_table_now(before, with_photos_of(before, foreign))
    with pytest.raises(InputError, match=r"No pieces were found in bare\.png"):
        as_table_now(before, with_photos_of(before, empty))


def test_the_table_again_is_told_from_more_pieces():
    before = solve_puzzle(as_found(missing=ROW))
    others = [cell for cell in np.ndindex(5, 6) if cell not in ROW]
    assert mostly_known(before, with_photos_of(before, as_found(LATER)))
    assert not mostly_known(before, with_photos_of(before, as_found([PAIR], missing=others)))


def test_a_project_does_not_grow_with_its_updates(first, tmp_path):
    puzzle, sizes = first, []
    for _ in range(4):
        save_project(now(puzzle, LATER), tmp_path / "p.jigsight")
        puzzle = open_project(tmp_path / "p.jigsight")
        sizes.append((tmp_path / "p.jigsight").stat().st_size)
    assert max(sizes) < 1.05 * sizes[0]
    assert len(puzzle.photos[0].data) < len(first.photos[0].data) / 4
    assert puzzle.board.laid == ids_at(first, ROW)


def in_hand(puzzle, cell):
    other = half_built(LATER[:1])
    (piece,) = (piece for piece in other.pieces if other.board.spots[piece.id][:2] == cell)
    return with_photos_of(puzzle, Puzzle(other.photos, pieces=(piece,))), piece.rotation(
        other.board.spots[piece.id].turn
    )


def test_a_known_piece_in_the_hand_is_answered_under_its_number(first):
    added, rotation = in_hand(first, (3, 2))
    found = find_added(first, added)
    (piece,) = found.pieces
    assert cells_of(found) == dict.fromkeys(ids_at(first, [(3, 2)]), (3, 2))
    assert piece.rotation(found.board.spots[piece.id].turn) == pytest.approx(rotation, abs=0.2)


def test_a_new_piece_in_the_hand_is_found_in_the_picture():
    before = solve_puzzle(as_found(missing=[(3, 2), (3, 3)]))
    found = find_added(before, in_hand(before, (3, 2))[0])
    assert cells_of(found) == {before.next_piece_id: (3, 2)}
    assert found.board.is_sure(before.next_piece_id)


def test_with_no_picture_a_new_piece_in_the_hand_is_found_by_its_seams():
    before = solve_puzzle(replace(as_found([FRAME], missing=[(2, 2)]), picture=None))
    found = find_added(before, in_hand(before, (2, 2))[0])
    (cell,) = cells_of(found).values()
    beside = {(cell[0] + down, cell[1] + across) for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0))}
    assert ids_at(before, beside) == ids_at(half_built([FRAME], [(2, 2)]), [(1, 2), (3, 2), (2, 1), (2, 3)])


def test_a_piece_in_the_hand_is_answered_on_the_board_as_it_is_though_built_work_would_fit_round_it():
    found = replace(as_found([FRAME], missing=[(2, 2)]), picture=None)
    before = replace(solve_puzzle(replace(found, groups=())), groups=found.groups)
    answer = find_added(before, in_hand(before, (2, 2))[0])
    assert (answer.board.grid, list(cells_of(answer).values())) == (before.board.grid, [hole_in(before)])


def hole_in(puzzle):
    rows, cols = puzzle.board.grid
    (hole,) = ((row, col) for row, col in puzzle.board.empty_cells() if 0 < row < rows - 1 and 0 < col < cols - 1)
    return hole


def test_another_puzzles_piece_in_the_hand_gets_a_sentence(first, foreign):
    with pytest.raises(InputError, match="seems to be of this puzzle"):
        find_added(first, with_photos_of(first, replace(foreign, pieces=foreign.pieces[:1])))


def test_photos_that_were_asked_about_are_not_recognised_again_as_the_table(first):
    added, stages = with_photos_of(first, as_found(LATER)), []
    job = Job(on_progress=lambda progress: stages.append(progress.stage))
    assert mostly_known(first, added, job)
    assert RECOGNISING in stages
    stages.clear()
    assert as_table_now(first, added, job).board.laid == ids_at(first, ROW)
    assert RECOGNISING not in stages


def test_after_warming_up_only_the_piece_in_hand_is_prepared(first, monkeypatch):
    puzzle, prepared, prepare = replace(first, pieces=tuple(map(replace, first.pieces))), [], Patches.of
    warm_up(puzzle)
    monkeypatch.setattr(Patches, "of", lambda pieces, *job: prepared.extend(pieces) or prepare(pieces, *job))
    found = find_added(puzzle, with_photos_of(puzzle, replace(puzzle, pieces=puzzle.pieces[:1], groups=())))
    assert [piece.id for piece in found.pieces] == [puzzle.pieces[0].id]
    assert len(prepared) == 1


@pytest.mark.parametrize("with_picture", [True, False])
def test_sure_pieces_that_were_only_moved_are_not_solved_again(make_true_puzzle, with_picture):
    true = make_true_puzzle(piece_px=90)
    unsolved = Puzzle(true.photos, true.picture if with_picture else None, pieces=true.pieces)
    before, stages = solve_puzzle(unsolved), set()
    job = Job(on_progress=lambda progress: stages.add(progress.stage))
    after = as_table_now(before, with_photos_of(before, with_photo_turned(true)), job)
    assert stages == {RECOGNISING}
    assert after.board.spots == before.board.spots
    assert ([photo.name for photo in after.photos], after.unseen) == (["turned.jpg"], [])
    for piece in after.pieces:
        turned = before.by_id[piece.id].tilt + 90 - piece.tilt
        assert abs((turned + 180) % 360 - 180) < 2


@pytest.mark.parametrize("hold", [edits.toggle_pins, edits.to_tray])
def test_a_pinned_piece_that_joins_the_built_work_is_laid(first, hold):
    joins, lost = ids_at(first, ROW[:1]), ids_at(first, [(3, 3)])
    after = now(replace(first, board=hold(first.board, joins | lost)), LATER, missing=[(3, 3)])
    assert (after.board.laid, set(after.unseen)) == (ids_at(first, ROW), lost)
    assert all(after.board.spots[i] == first.board.spots[i] for i in joins)
    assert after.board.pins == joins | lost


@pytest.mark.parametrize("is_update", [False, True])
def test_pieces_built_in_between_two_photos_are_laid_and_only_a_foreign_one_is_a_stray(first, foreign, is_update):
    both = with_photos_of(as_found(), as_found(LATER))
    both = with_photos_of(both, replace(foreign, pieces=foreign.pieces[:1]))
    after = as_table_now(first, with_photos_of(first, both)) if is_update else solve_puzzle(both)
    assert after.board.laid == ids_at(first, ROW)
    assert after.board.spots == first.board.spots
    assert [after.by_id[i].photo for i, why in after.aside.items() if why == Aside.STRAY] == [len(after.photos) - 1]
    assert after.holds_work == is_update


def lid_read_as_built(puzzle, change):
    """A copy of the picture, in which one group fills every cell."""
    photo = photo_from_pixels(change(decode(puzzle.picture)), "lid.jpg", lossy=True)
    width, height = photo.size
    lattice = Lattice(tuple(CELLS), np.diag([width / 6, height / 5, 1]))
    group = Group(1, photo.id, (ring(0, 0, width, height),), (width / 2, height / 2), lattice)
    return Puzzle((photo,), groups=(replace(group, centres=lattice.in_photo(centres_of(CELLS))),))


@pytest.mark.parametrize("change", [np.copy, np.fliplr, lambda pixels: cv2.resize(pixels, (600, 500))])
def test_a_copy_of_the_picture_is_not_the_finished_puzzle(first, change):
    with_lid = with_photos_of(first, lid_read_as_built(first, change))
    with pytest.raises(InputError, match=r"lid\.jpg is this puzzle's box picture"):
        as_table_now(first, with_lid)
    after = as_table_now(first, with_photos_of(with_lid, as_found(LATER)))
    assert after.board.laid == ids_at(first, ROW)
    assert "lid.jpg" not in [photo.name for photo in after.photos]


def test_a_picture_that_is_a_photo_of_the_table_with_the_lid_on_it_is_still_the_table(first):
    before = replace(first, picture=first.photos[0], corners=((0, 0), (20, 0), (20, 20), (0, 20)))
    assert mostly_known(before, with_photos_of(before, as_found()))
