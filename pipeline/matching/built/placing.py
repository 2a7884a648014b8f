"""The place of the built work."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import compress

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.board import STEPS, SURE, Cell, Grid, moved
from pipeline.core.evidence import Evidence
from pipeline.core.lattice import Lattice, centres_of
from pipeline.core.table import Group, Photo, Table, UnreadCard
from pipeline.geometry.cover import Cover
from pipeline.images import decode
from pipeline.matching.built.comparison import Comparison
from pipeline.matching.built.extent import CompareCells, anchored, true_extent
from pipeline.matching.built.members import STAGE
from pipeline.matching.built.overlooked import with_overlooked_work
from pipeline.matching.built.votes import Votes, voted
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.notes import Kind, Note
from pipeline.system.job import Job


def place_built_work(
    table: Table, votes: Mapping[int, Votes], evidence: Evidence, picture: Photo, where: Registration, job: Job
) -> tuple[Table, tuple[Note, ...]]:
    """With each piece counted once: the loose ones that were only read apart from a group are gone.

    `votes` are by group id. A group that is the box lid is gone too, and has a note.
    """
    table, notes = _with_groups_placed(table, votes, evidence, picture, where, job)
    own_pieces = len(evidence.ids) if evidence.stray is None else expit(-evidence.stray).sum()
    if own_pieces < MATCHING.all_loose_share * where.grid.cell_count:
        table = with_overlooked_work(table, picture, where, job)
    table = _with_members_in_place(table, evidence)
    groups = sorted(shared_out(_largest_first(table.groups)), key=lambda group: group.id)
    unread = [card for card in table.unread if not _is_built(card, groups)]
    return replace(table, groups=tuple(groups), unread=tuple(unread)), notes


def close_cells(free: Array, cells: Iterable[Cell]) -> None:
    """In `free`, as `voted` takes it."""
    for cell in cells:
        if Grid(*free.shape).holds(*cell):
            free[cell] = np.log(MATCHING.free_after_all)


def shared_out(groups: Sequence[Group]) -> list[Group]:
    """Each cell belongs to the first group that fills it, so that work seen in two photos counts once."""
    taken: set[Cell] = set()
    kept = []
    for group in groups:
        if group.placed and not group.pinned:
            group = group.with_cells(cell for cell in group.lattice.cells if cell not in taken)
        taken.update(group.cells or ())
        kept.append(group)
    return [group for group in kept if group.count]


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    """The largest is the surest, and leaves the others less room."""
    return sorted(groups, key=lambda group: (not group.pinned, -group.count))


def _with_groups_placed(
    table: Table, votes: Mapping[int, Votes], evidence: Evidence, picture: Photo, where: Registration, job: Job
) -> tuple[Table, tuple[Note, ...]]:
    if not table.groups:
        return table, ()
    pixels_of = lru_cache(maxsize=1)(decode)
    comparison = Comparison(Picture.of(picture), where, partial(job.report, STAGE))
    free_in = cache(lambda index: _free_of_loose(table, evidence, [index]))
    groups: list[Group] = []
    members: set[int] = set()
    notes = []
    for group in _largest_first(table.groups):
        index = table.photo_index(group.photo_id)
        if not group.pinned:
            if (whole := _whole_of(group, groups)) is not None:
                groups[whole] = _merged(groups[whole], group)
                continue
            if _is_lid(group, votes[group.id], table, evidence):
                notes.append(Note.about(table.photos[index], Kind.LID_LEFT_OUT))
                continue
            group = voted(group, votes[group.id], free_in(index))
        if group.placed and not group.pinned:
            compare = partial(comparison.fits, pixels_of(table.photos[index]))
            # The card map breaks where cuts are faint, so any group of this photo may be more of this one.
            cover = Cover([ring for each in table.groups_in(table.photos[index]) for ring in each.outlines])
            group, shown = _grown(group, votes[group.id], cover, compare, free_in(index))
            # A piece that carries on the group's print from its own cell was only read apart from it.
            parts = [piece for piece in table.pieces_in(index) if group.lattice.cell_at(*piece.center) in shown]
            group = replace(group, outlines=(*group.outlines, *(piece.outline for piece in parts)))
            members.update(piece.id for piece in parts)
        close_cells(free_in(index), group.cells or ())
        groups.append(group)
    return replace(table.without(members), groups=tuple(groups)), tuple(notes)


def _with_members_in_place(table: Table, evidence: Evidence) -> Table:
    """A loose piece that lies squarely in its own cell, in a group or at its edge, was only read apart from it."""
    assert evidence.placement is not None and evidence.grid is not None
    compared = set(evidence.ids)
    members = set()
    groups = []
    for group in table.groups:
        movable = group.placed and not group.pinned
        for piece in table.pieces_in(table.photo_index(group.photo_id)) if movable else ():
            cell = group.lattice.cell_at(*piece.center)
            touches = any(moved(cell, step) in group.lattice.cells for step in STEPS)
            if not (piece.id in compared and touches and evidence.grid.holds(*cell)):
                continue
            off_centre = np.linalg.norm(group.lattice.in_cells(np.array(piece.center)) - centres_of([cell]))
            chance = np.exp(evidence.picture_odds(piece.id, cell)).sum() / evidence.placement.width
            if off_centre < MATCHING.squarely and chance > MATCHING.own_cell_chance:
                group = replace(
                    group.with_cells({*group.lattice.cells, cell}), outlines=(*group.outlines, piece.outline)
                )
                members.add(piece.id)
        groups.append(group)
    return replace(table.without(members), groups=tuple(groups))


def _is_lid(group: Group, votes: Votes, table: Table, evidence: Evidence) -> bool:
    """A lid may be printed with the cuts. But built work does not show the pieces that lie loose beside it."""
    grid = evidence.grid
    assert grid is not None
    if group.count < MATCHING.lid_share * grid.cell_count:
        return False
    now = [index for index, photo in enumerate(table.photos) if not photo.past]
    claimed = _free_of_loose(table, evidence, now) < np.log(1 - SURE)
    if claimed.sum() < MATCHING.fewest_to_tell_lid:
        return False
    cells = voted(group, votes, np.zeros(grid)).cells or ()
    return bool(sum(claimed[cell] for cell in cells if grid.holds(*cell)) > MATCHING.lid_share * claimed.sum())


def _grown(group: Group, votes: Votes, cover: Cover, compare: CompareCells, free: Array) -> tuple[Group, set[Cell]]:
    """With its cells that show their print."""
    centres, odds = votes
    rows, cols, _ = np.unravel_index(odds.reshape(len(odds), -1).argmax(axis=1), odds.shape[1:])
    cells = list(zip(rows.tolist(), cols.tolist(), strict=True))
    to_photo, agreed = anchored(group.lattice.to_photo, centres_of(cells), centres)
    start = Lattice(tuple({*compress(cells, agreed)}) or group.lattice.cells, to_photo)
    lattice, shown = true_extent(start, cover, compare, free, group.centres)
    if not lattice.cells:
        return replace(group, lattice=group.lattice.moved((0, 0)), placed=False, confidence=0.0), set()
    return replace(group, lattice=lattice), shown


def _whole_of(part: Group, groups: Sequence[Group]) -> int | None:
    """The index of a group that has grown over this one in their photo."""
    wholes = (
        i for i, group in enumerate(groups) if group.photo_id == part.photo_id and group.lattice.covers(part.lattice)
    )
    return next(wholes, None)


def _merged(whole: Group, part: Group) -> Group:
    return replace(whole, outlines=whole.outlines + part.outlines, centres=np.vstack([whole.centres, part.centres]))


def _is_built(card: UnreadCard, groups: Iterable[Group]) -> bool:
    middle = card.outlines[0].mean(axis=0)
    return any(g.photo_id == card.photo_id and g.lattice.cell_at(*middle) in (g.cells or ()) for g in groups)


def _free_of_loose(table: Table, evidence: Evidence, photos: Collection[int]) -> Array:
    """(rows, cols): the log-chance that no loose piece of these photos belongs in each cell."""
    assert evidence.placement is not None and evidence.grid is not None
    own = evidence.placement.take(np.flatnonzero([table.by_id[i].photo in photos for i in evidence.ids]))
    taken = np.zeros(evidence.grid.cell_count)
    np.maximum.at(taken, own.columns // 4, np.exp(own.odds) / own.width)
    return np.log((1 - taken).clip(MATCHING.free_after_all)).reshape(evidence.grid)
