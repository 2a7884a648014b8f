"""The table as it is now: new photos take the place of the old ones, and all that is known of each piece is kept."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.board import Cell
from pipeline.core.constraints import Constraints
from pipeline.core.table import Group, Photo
from pipeline.edits.steps import as_step
from pipeline.errors import InputError
from pipeline.following.arrivals import arrivals
from pipeline.following.laying import laid_by_picture, laid_by_print, laid_freely
from pipeline.following.past import trimmed
from pipeline.gather import PHOTOS, Earlier
from pipeline.identity.cornerless import resighted
from pipeline.identity.inventory import add_photos, any_of
from pipeline.identity.overlaps import counted_once
from pipeline.identity.removal import without_pieces
from pipeline.matching.belonging import is_in_picture
from pipeline.matching.built.members import read_members
from pipeline.matching.free.poses import frame_of
from pipeline.matching.free.queries import FreeQueries
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settled import registration_of, settled_by, source_of
from pipeline.puzzle import Puzzle
from pipeline.review import with_left_over_aside
from pipeline.review.joining import with_joins_undone
from pipeline.solving import reassemble, solve_from
from pipeline.system.job import Job

STEP = "Table Now"
MOSTLY = 0.6  # the share of the new pieces that are known, to ask whether it is the table again
SOME = 0.2  # and to believe that it is
WHOLE_TABLE = 0.8  # the share of the loose pieces accounted for, from which the photos show all of it


def update(puzzle: Puzzle, photos: Sequence[Photo], job: Job | None = None) -> Puzzle:
    """These photos are the table as it is now. Another puzzle, or an empty table, is an InputError."""
    return as_table_now(puzzle, add_photos(puzzle, photos, job), job)


def mostly_known(before: Puzzle, added: Puzzle, job: Job | None = None) -> bool:
    """Whether the photos that `added` has beyond `before` may well be the table again, rather than more pieces."""
    fresh = arrivals(before, added, job or Job())
    if not fresh.pieces:
        return bool(fresh.groups and (before.groups or before.pieces))
    return len(fresh.by_id.keys() & before.by_id.keys()) >= MOSTLY * fresh.count


def as_table_now(before: Puzzle, added: Puzzle, job: Job | None = None) -> Puzzle:
    """`update`, where `added` is `add_photos(before, photos)`."""
    job = job or Job()
    if before.is_sheet:
        raise InputError("A sheet of tiles has no table to follow. Start a new project for these photos.")
    fresh = arrivals(before, added, job)
    shown = before
    before = with_joins_undone(before)
    name = any_of(fresh.photos)
    if not (fresh.pieces or fresh.groups or (fresh.unread and before.evidence.free)):
        raise InputError(f"No pieces were found in {name}, so nothing was changed. Photograph the table from above.")
    puzzle = _merged(resighted(before, fresh.pieces), fresh)
    by_picture = before.evidence.placement is not None
    gone = [piece for piece in puzzle.pieces if puzzle.photos[piece.photo].past]
    if before.evidence.free:
        puzzle = laid_freely(puzzle, gone, job)
    elif not by_picture:
        puzzle = laid_by_print(puzzle, gone, job)
    if (before.pieces or before.groups) and not _is_same_puzzle(before, fresh, puzzle, job):
        raise InputError(
            f"Nothing in {name} seems to be of this puzzle, so nothing was changed. "
            "If they are more of its pieces, add the photo instead."
        )
    if _shows_nothing_new(before, fresh):
        puzzle = replace(puzzle, aside={**puzzle.aside, **fresh.aside})
    elif by_picture:
        unseen = {piece.id for piece in gone}
        # They are withheld, since their cells may be built now and they would take those of others.
        withheld = Constraints(withheld=frozenset(unseen - puzzle.constraints.held))
        puzzle = solve_from(puzzle, PHOTOS, Earlier(settled_by(puzzle), puzzle.board, withheld), job)
        puzzle = laid_by_picture(puzzle, unseen, before.constraints.filled, job)
    else:
        puzzle = solve_from(puzzle, PHOTOS, Earlier(board=before.board), job)
    puzzle = replace(puzzle, groups=(*_still_built(before, puzzle), *puzzle.groups))
    past = [index for index, photo in enumerate(before.photos) if not photo.past]
    puzzle = with_left_over_aside(reassemble(puzzle, job))
    puzzle = trimmed(puzzle, past)
    return as_step(STEP, shown, replace(puzzle, edited=True))


def _merged(before: Puzzle, fresh: Puzzle) -> Puzzle:
    """The known pieces in their new sightings, with the new groups alone."""
    old = without_pieces(before, {piece.id for piece in before.pieces if before.same_as(piece.id)})
    first = len(old.photos)
    board = old.board
    pieces = old.by_id | {piece.id: replace(piece, photo=piece.photo + first) for piece in fresh.pieces}
    loose_cells = {spot.row_col for i, spot in board.spots.items() if i in fresh.by_id and not spot.island}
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
        advice=(*fresh.advice, *(note for note in old.advice if not note.photo_id)),
        highest_group_id=before.next_group_id - 1,
    )


def _is_same_puzzle(before: Puzzle, fresh: Puzzle, merged: Puzzle, job: Job) -> bool:
    if len(fresh.by_id.keys() & before.by_id.keys()) > SOME * fresh.count or merged.board.laid - before.board.laid:
        return True
    if before.picture and (where := registration_of(before)):
        queries = Queries.of(fresh.pieces, Patches.of(fresh.pieces, job), read_members(fresh.table, job))
        return is_in_picture(queries, Picture.of(before.picture), where, job)
    if before.picture and before.corners and before.evidence.free and fresh.pieces:
        sought = FreeQueries.of(fresh.pieces, before.evidence.free.awaits_grid, job)
        picture = Picture.of(before.picture)
        return bool(frame_of(sought, picture, before.hints, picture.scaled(before.corners, before.picture), job))
    groups = [*fresh.groups, *before.groups]
    return sum(group.count for group in counted_once(merged.table, groups)) < sum(group.count for group in groups)


def _shows_nothing_new(before: Puzzle, fresh: Puzzle) -> bool:
    """Nothing is built, and each piece was sure already. Its sides are counted as before, so its evidence holds."""
    board = before.board
    compared = set(before.evidence.ids)
    is_built = before.groups or fresh.groups or board.laid or board.marks
    is_current = not before.picture or before.evidence.source == source_of(before.picture, before.hints)
    return is_current and not is_built and all(p.id in compared and board.is_sure(p.id) for p in fresh.in_play)


def _still_built(before: Puzzle, now: Puzzle) -> list[Group]:
    """What the new photos do not show of the old groups. A cell whose piece is surely loose has been taken out."""
    board = now.board
    loose = {piece.id for piece in now.on_table}
    taken = {cell for group in now.groups for cell in group.cells or ()}
    taken.update(spot.row_col for i, spot in board.spots.items() if i in loose and not spot.island and board.is_sure(i))
    same_grid = board.grid == before.board.grid
    kept = _without_cells([group for group in before.groups if group.placed and same_grid], taken)
    were_loose = {piece.id for piece in before.on_table if not before.same_as(piece.id)}
    if were_loose and len(were_loose.difference(now.unseen)) >= WHOLE_TABLE * len(were_loose):
        return kept
    unplaced = [group for group in before.groups if not group.placed]
    return kept + [
        group for group in counted_once(now.table, [*now.groups, *unplaced]) if group.id < before.next_group_id
    ]


def _without_cells(groups: Sequence[Group], taken: set[Cell]) -> list[Group]:
    """They are pinned, since too little of their photos is kept to place them again."""
    rests = [group.with_cells(set(group.lattice.cells) - taken) for group in groups]
    return [replace(group, pinned=True) for group in rests if group.count]
