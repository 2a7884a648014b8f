"""The one step that a project can take back after the program has ended: an update, or another picture or grid."""

from dataclasses import replace

from pipeline.errors import InputError
from pipeline.puzzle import Puzzle, Step


def as_step(name: str, before: Puzzle, after: Puzzle) -> Puzzle:
    """`after`, from which `undo` leads back to `before`. The step that `before` kept is given up."""
    # The board outlasts the removal of every photo, and a solved lid is a board too.
    is_begun = before.photos or before.board.grid.rows or before.corners
    return replace(after, step=Step(name, replace(before, step=None))) if is_begun else after


def undo(puzzle: Puzzle) -> Puzzle:
    """As it was before its last update, picture or grid. `redo` brings back that step, and all that followed it."""
    if puzzle.step is None:
        raise InputError(
            "There is nothing to undo. A project keeps only its last update, or change of picture or grid."
        )
    if puzzle.step.is_undone:
        raise InputError(f"“{puzzle.step.name}” is undone already, and no earlier step is kept. Redo brings it back.")
    return _across(puzzle, puzzle.step)


def redo(puzzle: Puzzle) -> Puzzle:
    """As it was before `undo`."""
    if puzzle.step is None or not puzzle.step.is_undone:
        raise InputError("There is nothing to redo. Only a step that was undone can be brought back.")
    return _across(puzzle, puzzle.step)


def with_numbers_of(puzzle: Puzzle, other: Puzzle) -> Puzzle:
    """It will not give out a number that `other` has used, which may be printed in a guide by now."""
    if other.next_piece_id > puzzle.next_piece_id:
        puzzle = replace(puzzle, highest_piece_id=other.next_piece_id - 1)
    if other.next_group_id > puzzle.next_group_id:
        puzzle = replace(puzzle, highest_group_id=other.next_group_id - 1)
    return puzzle


def _across(puzzle: Puzzle, step: Step) -> Puzzle:
    """The two states change places, so neither is lost."""
    back = Step(step.name, replace(puzzle, step=None), not step.is_undone)
    return replace(with_numbers_of(step.other, puzzle), step=back, edited=True, no_spoilers=puzzle.no_spoilers)
