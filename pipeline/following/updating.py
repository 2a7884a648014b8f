"""The table as it is now: new photos take the place of the old ones, and all that is known of each piece is kept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pipeline.board import Cell
from pipeline.core.card import Group
from pipeline.edits.steps import as_step
from pipeline.errors import InputError
from pipeline.following.arrivals import arrivals
from pipeline.following.laying import laid_by_picture, laid_by_print
from pipeline.following.past import trimmed
from pipeline.gathering import set_aside_left_over
from pipeline.gathering.built import read_members
from pipeline.identity.inventory import any_of
from pipeline.identity.overlaps import counted_once
from pipeline.identity.removal import without_pieces
from pipeline.matching.belonging import is_in_picture
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settled import registration_of, settled_by, source_of
from pipeline.matching.sought import Sought
from pipeline.puzzle import Puzzle
from pipeline.solving import reassemble, solve_from
from pipeline.system.job import Job

STEP = "Table Now"
MOSTLY, SOME = 0.6, 0.2  # shares of the new pieces that are known: to ask whether it is the table again; to believe it
WHOLE_TABLE = 0.8  # the share of the loose pieces accounted for, from which the photos show all of it


def may_be_table(before: Puzzle, added: Puzzle, job: Job) -> bool:
    fresh = arrivals(before, added, job)
    if not fresh.pieces:
        return bool(fresh.groups and (before.groups or before.pieces))
    return len(fresh.by_id.keys() & before.by_id.keys()) >= MOSTLY * fresh.count


def updated(before: Puzzle, added: Puzzle, job: Job) -> Puzzle:
    if before.hints.tile:
        raise InputError("A sheet of tiles has no table to follow. Start a new project for these photos.")
    fresh = arrivals(before, added, job)
    name = any_of(fresh.photos)
    if not (fresh.pieces or fresh.groups):
        raise InputError(f"No pieces were found in {name}, so nothing was changed. Photograph the table from above.")
    puzzle, by_picture = _merged(before, fresh), before.evidence.placement is not None
    gone = [piece for piece in puzzle.pieces if puzzle.photos[piece.photo].past]
    if not by_picture:
        puzzle = laid_by_print(puzzle, gone, job)
    if (before.pieces or before.groups) and not _is_same_puzzle(before, fresh, puzzle, job):
        raise InputError(
            f"Nothing in {name} seems to be of this puzzle, so nothing was changed. "
            "If they are more of its pieces, add the photo instead."
        )
    if _shows_nothing_new(before, fresh):
        of_solve = Counter(before.notes) - Counter(before.notes_on_photos())
        puzzle = replace(puzzle, aside={**puzzle.aside, **fresh.aside}, notes=(*fresh.notes, *of_solve.elements()))
    elif by_picture:
        unseen = {piece.id for piece in gone}
        puzzle = _solved_without(puzzle, unseen - puzzle.constraints.held, job)
        puzzle = laid_by_picture(puzzle, unseen, before.constraints.filled, job)
    else:
        puzzle = solve_from(puzzle, None, job, before.board)
    puzzle = replace(puzzle, groups=(*_still_built(before, puzzle), *puzzle.groups))
    past = [index for index, photo in enumerate(before.photos) if not photo.past]
    puzzle = trimmed(set_aside_left_over(reassemble(puzzle, job)), past)
    return as_step(STEP, before, replace(puzzle, edited=True))


def _merged(before: Puzzle, fresh: Puzzle) -> Puzzle:
    """The known pieces in their new sightings, with the new groups alone."""
    old = without_pieces(before, {piece.id for piece in before.pieces if before.same_as(piece.id)})
    first, board = len(old.photos), old.board
    pieces = old.by_id | {piece.id: replace(piece, photo=piece.photo + first) for piece in fresh.pieces}
    loose_cells = {spot[:2] for i, spot in board.spots.items() if i in fresh.by_id and not spot.island}
    # A mark gives way to the photo: "open" unless that cell's piece is still loose, and "filled" if it is.
    marks = {cell: filled for cell, filled in board.marks.items() if filled != (cell in loose_cells)}
    return replace(
        old,
        photos=(*(replace(photo, past=True) for photo in old.photos), *fresh.photos),
        pieces=tuple(pieces[i] for i in sorted(pieces)),
        second_shots={**old.second_shots, **fresh.second_shots},
        board=replace(board, laid=board.laid.difference(fresh.by_id), marks=marks),
        groups=fresh.groups,
        unread=fresh.unread,
        photo_notes={index + first: notes for index, notes in fresh.photo_notes.items()},
        highest_group_id=before.next_group_id - 1,
    )


def _is_same_puzzle(before: Puzzle, fresh: Puzzle, merged: Puzzle, job: Job) -> bool:
    if len(fresh.by_id.keys() & before.by_id.keys()) > SOME * fresh.count or merged.board.laid - before.board.laid:
        return True
    if before.picture and (where := registration_of(before)):
        sought = Sought.of(fresh.pieces, Patches.of(fresh.pieces, job), read_members(fresh, job))
        return is_in_picture(sought, Picture.of(before.picture), where, job)
    groups = [*fresh.groups, *before.groups]
    return sum(group.count for group in counted_once(merged, groups)) < sum(group.count for group in groups)


def _shows_nothing_new(before: Puzzle, fresh: Puzzle) -> bool:
    """Nothing is built, and each piece was sure already. Its sides are counted as before, so its evidence holds."""
    board, compared = before.board, set(before.evidence.ids)
    is_built = before.groups or fresh.groups or board.laid or board.marks
    is_current = not before.picture or before.evidence.source == source_of(before)
    return is_current and not is_built and all(p.id in compared and board.is_sure(p.id) for p in fresh.in_play)


def _solved_without(puzzle: Puzzle, unseen: set[int], job: Job) -> Puzzle:
    """They are held in the tray, since their cells may be built now and they would take those of others."""
    board, settled = puzzle.board, settled_by(puzzle)
    held = replace(
        board, spots={i: spot for i, spot in board.spots.items() if i not in unseen}, pins=board.pins | unseen
    )
    solved = solve_from(replace(puzzle, board=held), settled, job, board)
    return replace(solved, board=replace(solved.board, pins=solved.board.pins - unseen))


def _still_built(before: Puzzle, now: Puzzle) -> list[Group]:
    """What the new photos do not show of the old groups. A cell whose piece is surely loose has been taken out."""
    board, loose = now.board, {piece.id for piece in now.on_table}
    taken = {cell for group in now.groups for cell in group.cells or ()}
    taken.update(spot[:2] for i, spot in board.spots.items() if i in loose and not spot.island and board.is_sure(i))
    same_grid = board.grid == before.board.grid
    kept = _without_cells([group for group in before.groups if group.placed and same_grid], taken)
    were_loose = {piece.id for piece in before.on_table if not before.same_as(piece.id)}
    if were_loose and len(were_loose.difference(now.unseen)) >= WHOLE_TABLE * len(were_loose):
        return kept
    unplaced = [group for group in before.groups if not group.placed]
    return kept + [group for group in counted_once(now, [*now.groups, *unplaced]) if group.id < before.next_group_id]


def _without_cells(groups: Sequence[Group], taken: set[Cell]) -> list[Group]:
    """They are pinned, since too little of their photos is kept to place them again."""
    lattices = [replace(g.lattice, cells=tuple(cell for cell in g.lattice.cells if cell not in taken)) for g in groups]
    return [
        replace(g, lattice=lattice, pinned=True) for g, lattice in zip(groups, lattices, strict=True) if lattice.cells
    ]
