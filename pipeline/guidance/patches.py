"""Patches: joined pieces whose place is known, but which lie apart from the rest of the built work."""

import numpy as np

from pipeline.board import beside
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle

SLACK_CELLS = 1.0  # by which a group may lie off its place, and still be in it
DRIFT = 0.1  # more slack for each cell from the work that it is measured by, whose lattice is less exact out there


def patches(puzzle: Puzzle) -> dict[Group, Group]:
    """Each one as it was photographed, with the larger work that it belongs in."""
    works: list[Group] = []
    found = {}
    for group in sorted((each for each in puzzle.groups if each.placed), key=lambda each: -each.count):
        work = next((each for each in works if each.photo_id == group.photo_id), None)
        if work and not _lies_in(group, work):
            found[group] = work
        elif not work and works and not any(_meets(group, each) for each in works):
            found[group] = works[0]
        else:
            works.append(group)
    return found


def is_laid(puzzle: Puzzle, patch: Group) -> bool:
    """The person lays one by marking its cells."""
    return all(cell in puzzle.board.marks for cell in patch.lattice.cells)


def patches_to_lay(puzzle: Puzzle) -> list[Group]:
    return [patch for patch in patches(puzzle) if not is_laid(puzzle, patch)]


def _lies_in(group: Group, work: Group) -> bool:
    wanted = centres_of(group.lattice.cells)
    off = np.linalg.norm(work.lattice.in_cells(group.lattice.centres) - wanted, axis=1).mean()
    reach = np.linalg.norm(centres_of(work.lattice.cells) - wanted.mean(axis=0), axis=1).min()
    return bool(off <= SLACK_CELLS + DRIFT * reach)


def _meets(group: Group, work: Group) -> bool:
    """Two photos may each show a part of one piece of work."""
    cells = set(work.lattice.cells)
    return any(beside(cell, direction) in cells for cell in group.lattice.cells for direction in range(4))
