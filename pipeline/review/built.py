"""What the board of the loose pieces says of the built work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pipeline.assembly import assemble_within
from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Group, Table
from pipeline.matching.built.placing import close_cells, shared_out
from pipeline.matching.built.votes import Votes, voted
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job


def plain_groups_placed(
    board: Board, groups: Sequence[Group], votes: Mapping[int, Votes], constraints: Constraints
) -> tuple[Group, ...] | None:
    """Those that the picture could not place go where the loose pieces leave room. None if none of them does."""
    if all(group.placed or group.pinned for group in groups):
        return None
    free = np.zeros(board.grid)
    for piece_id, spot in board.spots.items():
        free[spot.row_col] = np.log(max(1 - board.confidence[piece_id], MATCHING.free_after_all))
    close_cells(free, constraints.filled)
    after = []
    for group in groups:
        after.append(group if group.placed or group.pinned else voted(group, votes[group.id], free))
        close_cells(free, after[-1].cells or ())
    has_changed = any(new.placed != old.placed for new, old in zip(after, groups, strict=True))
    return tuple(shared_out(after)) if has_changed else None


def laid_between_photos(board: Board, evidence: Evidence, table: Table, further: Constraints, job: Job) -> Board:
    """A piece that is loose in one photo, and sure of a cell that another shows built, was laid between the two."""
    now = {photo.id: index for index, photo in enumerate(table.photos) if not photo.past}
    built_in = {cell: now[g.photo_id] for g in table.groups if g.photo_id in now for cell in g.cells or ()}
    if not built_in or len(now) < 2:
        return board
    filled = Constraints.of(board, table.groups).filled
    unbuilt = Constraints.of(board, [group for group in table.groups if group.photo_id not in now]).also(further)
    trial = assemble_within(evidence, board, unbuilt, job)
    laid = {}
    for piece in table.loose:
        if piece.id not in unbuilt.held and trial.is_sure(piece.id):
            cell = trial.spots[piece.id].row_col
            if cell in filled and built_in.get(cell, piece.photo) != piece.photo:
                laid[piece.id] = trial.spots[piece.id]
    taken = {spot.cell for spot in laid.values()}
    spots = {i: spot for i, spot in board.spots.items() if spot.cell not in taken}
    return replace(board, spots=spots | laid, laid=board.laid.union(laid))
