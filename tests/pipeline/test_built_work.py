from dataclasses import replace

import numpy as np
import pytest

from pipeline import Job, Puzzle, add_photos, solve_puzzle
from pipeline.core.lattice import Lattice, centres_of, warped
from pipeline.finding.lattices import fit_lattice
from pipeline.identity.removal import link_second_shots
from pipeline.matching.built.gaps import gap_odds, trace_gaps
from tests.half_built import CELLS, FRAME, PAIR, as_found, half_built, with_photos_of

ALL_BUT_ONE = [cell for cell in CELLS if cell != (2, 3)]


def test_the_networks_read_a_frame_and_a_pair_and_the_picture_places_them():
    truth = half_built()
    solved = solve_puzzle(add_photos(Puzzle(picture=truth.picture), truth.photos))
    assert sorted(group.cells for group in solved.groups) == [tuple(FRAME), tuple(PAIR)]
    assert solved.board.grid == (5, 6)
    assert (len(solved.board.spots), solved.empty_cells()) == (10, [])


@pytest.mark.parametrize("turns", range(4))
def test_a_group_is_placed_whichever_way_its_own_rows_run(turns):
    found = as_found()
    groups = tuple(replace(group, lattice=group.lattice.moved((0, 0), turns)) for group in found.groups)
    solved = solve_puzzle(replace(found, groups=groups))
    assert [group.cells for group in solved.groups] == [tuple(FRAME), tuple(PAIR)]
    assert solved.board.spots == half_built().board.spots


def test_a_hole_that_the_outlines_missed_is_left_open_for_its_piece():
    found = as_found([ALL_BUT_ONE])
    (group,) = found.groups
    whole = replace(group, outlines=group.outlines[:1], lattice=Lattice(tuple(CELLS), group.lattice.to_photo))
    solved = solve_puzzle(replace(found, groups=(whole,)))
    assert solved.constraints.filled == set(ALL_BUT_ONE)
    assert solved.board.spots[1][:2] == (2, 3)
    assert solved.board.is_sure(1)


def test_a_group_grows_over_print_that_the_outlines_missed_even_with_no_loose_piece():
    found = as_found([CELLS])
    (group,) = found.groups
    left = [cell for cell in CELLS if cell[1] < 4]
    part = replace(
        group,
        outlines=(group.lattice.in_photo(np.array([(0, 0), (4, 0), (4, 5), (0, 5)])),),
        lattice=Lattice(tuple(left), group.lattice.to_photo),
        centres=group.lattice.in_photo(centres_of(left)),
    )
    assert solve_puzzle(
        replace(found, groups=(part,), hints=replace(found.hints, grid=(5, 6)))
    ).constraints.filled == set(CELLS)


def test_a_lid_printed_with_the_cuts_is_not_built_work():
    solved = solve_puzzle(with_photos_of(as_found([FRAME]), as_found([CELLS])))
    assert [group.cells for group in solved.groups] == [tuple(FRAME)]
    assert "taken for the box lid" in solved.notes[0]
    assert len(solved.board.spots) == 12


@pytest.mark.parametrize("with_picture", [True, False])
def test_work_in_two_photos_counts_once(with_picture):
    twice = with_photos_of(as_found([FRAME]), as_found([FRAME], missing=PAIR))
    once = solve_puzzle(twice) if with_picture else link_second_shots(replace(twice, picture=None))
    assert [group.count for group in once.groups] == [len(FRAME)]
    assert once.count == 12


def test_the_open_sides_of_the_built_work_favour_the_pieces_that_fit_them():
    puzzle = half_built([FRAME])
    gaps, occupants = (
        trace_gaps(puzzle.table, puzzle.board.grid, puzzle.cell_aspect, puzzle.constraints.filled, Job()),
        puzzle.board.occupants(),
    )
    odds, true = gap_odds(gaps, puzzle.pieces), []
    for number, (cell, direction) in enumerate(gaps):
        piece_id = occupants[0, *cell]
        true.append(odds[piece_id - 1, (direction - puzzle.board.spots[piece_id].turn) % 4, number])
    assert len(gaps) == 14
    assert np.mean(true) > 0.4 > 0 > odds.mean()


@pytest.mark.parametrize("seed", range(5))
def test_a_lattice_is_found_under_any_turn_and_slant_with_some_centres_lost(seed):
    rng = np.random.default_rng(seed)
    angle, lean = rng.uniform(0, 7), rng.normal(0, 0.004, 2)
    to_photo = np.array(
        [[50 * np.cos(angle), -50 * np.sin(angle), 900], [50 * np.sin(angle), 50 * np.cos(angle), 900], [*lean, 1]]
    )
    centres = warped(to_photo, centres_of(np.ndindex(9, 13)) + rng.normal(0, 0.05, (117, 2)))[rng.random(117) < 0.8]
    lattice = fit_lattice((warped(to_photo, np.array([(0, 0), (13, 0), (13, 9), (0, 9)])),), centres, 50)
    assert (sorted(lattice.extent), len(lattice.cells)) == ([9, 13], 117)
