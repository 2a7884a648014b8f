"""The place of the built work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import compress

import numpy as np

from models.arrays import Array
from pipeline.assembly import assemble
from pipeline.board import STEPS, SURE, Cell, Grid
from pipeline.core.card import Group, UnreadCard
from pipeline.core.lattice import Lattice, centres_of
from pipeline.finding.advice import heap_note
from pipeline.geometry.cover import Cover
from pipeline.identity.removal import without_pieces
from pipeline.images import decode
from pipeline.matching.built.comparison import Comparison
from pipeline.matching.built.extent import Looking, anchored, true_extent
from pipeline.matching.built.members import Members, members_of
from pipeline.matching.built.votes import Ballot, voted
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

STAGE = "Reading the built work"
LID = "shows pieces that are still loose, so it was taken for the box lid and left out."
LID_SHARE, FEWEST_CLAIMS = 0.6, 2  # of the cells and of the sure loose pieces, that a lid shows; and how many of those
SQUARELY, ITS_OWN = 0.25, 0.05  # cells from the middle of one; and the chance that it belongs there, by its print
SHARED = 0.02  # the chance that a cell is free after all, though something else seems to fill it


def read_members(puzzle: Puzzle, job: Job) -> list[Members]:
    """In the order of the groups."""
    pixels_of, members = lru_cache(maxsize=1)(decode), []
    for group in puzzle.groups:
        job.report(STAGE)
        index = puzzle.photo_index(group.photo_id)
        members.append(members_of(group, index, pixels_of(puzzle.photos[index]), puzzle.groups))
    return members


def place_groups(
    puzzle: Puzzle, ballots: Mapping[int, Ballot], picture: Picture, where: Registration, job: Job
) -> Puzzle:
    """The largest first, since it is the surest and leaves the others less room. `ballots` are by group id."""
    if not puzzle.groups:
        return puzzle
    pixels_of, comparison = lru_cache(maxsize=1)(decode), Comparison(picture, where, partial(job.report, STAGE))
    free_in, groups, joined = cache(lambda photo: _free_of_loose(puzzle, [photo])), list[Group](), set[int]()
    for group in sorted(puzzle.groups, key=lambda group: (not group.pinned, -group.count)):
        photo = puzzle.photo_index(group.photo_id)
        if not group.pinned:
            if (whole := _whole_of(group, groups)) is not None:
                groups[whole] = _merged(groups[whole], group)
                continue
            if _is_lid(puzzle, group, ballots[group.id]):
                note = f"What looks like joined work in {puzzle.photos[photo].name} {LID}"
                puzzle = replace(puzzle, notes=(*puzzle.notes, note))
                continue
            group = voted(group, ballots[group.id], free_in(photo))
        if group.placed and not group.pinned:
            looking = partial(comparison.looks, pixels_of(puzzle.photos[photo]))
            group, shown = _grown(group, ballots[group.id], looking, free_in(photo))
            # A piece that carries on the group's print from its own cell was only read apart from it.
            parts = [p for p in puzzle.pieces if p.photo == photo and group.lattice.cell_at(*p.center) in shown]
            group = replace(group, outlines=(*group.outlines, *(piece.outline for piece in parts)))
            joined.update(piece.id for piece in parts)
        _close(free_in(photo), group.cells or ())
        groups.append(group)
    puzzle = replace(puzzle, groups=tuple(groups), highest_group_id=puzzle.next_group_id - 1)
    return without_members(puzzle, joined)


def without_members(puzzle: Puzzle, joined: set[int]) -> Puzzle:
    """Without the loose pieces that have turned out to be in a group. Those that the person knows of are laid."""
    board, known = puzzle.board, joined & {*puzzle.board.spots, *puzzle.board.pins, *puzzle.board.laid}
    return without_pieces(replace(puzzle, board=replace(board, laid=board.laid | known)), joined - known)


def with_card_counted_once(puzzle: Puzzle) -> Puzzle:
    """Once all the groups are placed."""
    puzzle = _with_members_in_place(puzzle)
    largest_first = sorted(puzzle.groups, key=lambda group: (not group.pinned, -group.count))
    groups = tuple(sorted(_shared_out(largest_first), key=lambda group: group.id))
    return _without_explained(replace(puzzle, groups=groups, highest_group_id=puzzle.next_group_id - 1))


def _with_members_in_place(puzzle: Puzzle) -> Puzzle:
    """A loose piece that lies squarely in its own cell, in a group or at its edge, was only read apart from it."""
    evidence, groups, joined = puzzle.evidence, [], set[int]()
    assert evidence.placement is not None and evidence.grid is not None
    for group in puzzle.groups:
        cells, outlines, photo = set(group.lattice.cells), group.outlines, puzzle.photo_index(group.photo_id)
        for index, piece_id in enumerate(evidence.ids if group.placed and not group.pinned else ()):
            piece = puzzle.by_id[piece_id]
            if piece.photo != photo:
                continue
            row, col = cell = group.lattice.cell_at(*piece.center)
            touches = any((row + down, col + across) in cells for down, across in STEPS)
            if not touches or not evidence.grid.holds(*cell):
                continue
            off_centre = np.linalg.norm(group.lattice.in_cells(np.array(piece.center)) - centres_of([cell]))
            odds = evidence.placement.at(index, 4 * (row * evidence.grid.cols + col) + np.arange(4))
            if off_centre < SQUARELY and np.exp(odds).sum() / evidence.placement.width > ITS_OWN:
                cells, outlines = cells | {cell}, (*outlines, piece.outline)
                joined.add(piece_id)
        groups.append(replace(group, outlines=outlines, lattice=replace(group.lattice, cells=tuple(sorted(cells)))))
    return without_members(replace(puzzle, groups=tuple(groups)), joined) if joined else puzzle


def place_plain_groups(puzzle: Puzzle, ballots: Mapping[int, Ballot], job: Job) -> Puzzle:
    """Those that the picture could not place go where the loose pieces leave room."""
    if all(group.placed or group.pinned for group in puzzle.groups):
        return puzzle
    trial = assemble(puzzle.evidence, puzzle.board, puzzle.groups, job)
    free, groups = np.zeros(trial.grid), []
    for piece_id, spot in trial.spots.items():
        free[spot.row, spot.col] = np.log(max(1 - trial.confidence[piece_id], SHARED))
    _close(free, puzzle.constraints.filled)
    for group in puzzle.groups:
        groups.append(group if group.placed or group.pinned else voted(group, ballots[group.id], free))
        _close(free, groups[-1].cells or ())
    return replace(puzzle, groups=tuple(_shared_out(groups)))


def _is_lid(puzzle: Puzzle, group: Group, ballot: Ballot) -> bool:
    """A lid may be printed with the cuts. But built work does not show the pieces that lie loose beside it."""
    _, rows, cols, _ = ballot.odds.shape
    if group.count < LID_SHARE * (rows * cols):
        return False
    now = [index for index, photo in enumerate(puzzle.photos) if not photo.past]
    claimed = _free_of_loose(puzzle, now) < np.log(1 - SURE)
    if claimed.sum() < FEWEST_CLAIMS:
        return False
    cells = voted(group, ballot, np.zeros(claimed.shape)).cells or ()
    return bool(sum(claimed[cell] for cell in cells if Grid(*claimed.shape).holds(*cell)) > LID_SHARE * claimed.sum())


def _close(free: Array, cells: Iterable[Cell]) -> None:
    for cell in cells:
        if Grid(*free.shape).holds(*cell):
            free[cell] = np.log(SHARED)


def _grown(group: Group, ballot: Ballot, looking: Looking, free: Array) -> tuple[Group, set[Cell]]:
    """With its cells that show their print."""
    centres, odds = ballot
    rows, cols, _ = np.unravel_index(odds.reshape(len(odds), -1).argmax(axis=1), odds.shape[1:])
    cells = list(zip(rows.tolist(), cols.tolist(), strict=True))
    to_photo, agreed = anchored(group.lattice.to_photo, centres_of(cells), centres)
    start = Lattice(tuple({*compress(cells, agreed)}) or group.lattice.cells, to_photo)
    lattice, shown = true_extent(start, Cover(group.outlines), looking, free)
    if not lattice.cells:
        return replace(group, lattice=group.lattice.moved((0, 0)), placed=False, confidence=0.0), set()
    return replace(group, lattice=lattice), shown


def _whole_of(part: Group, groups: Sequence[Group]) -> int | None:
    """The index of a group that has grown over this one in their photo."""
    centres = part.lattice.centres
    for index, group in enumerate(groups):
        cells = set(group.lattice.cells) if group.photo_id == part.photo_id else set()
        if cells and np.mean([group.lattice.cell_at(*centre) in cells for centre in centres]) >= 0.5:
            return index
    return None


def _merged(whole: Group, part: Group) -> Group:
    return replace(whole, outlines=whole.outlines + part.outlines, centres=np.vstack([whole.centres, part.centres]))


def _without_explained(puzzle: Puzzle) -> Puzzle:
    """Without the unread card that a group has grown over, and the note about it."""

    def is_built(card: UnreadCard) -> bool:
        middle = card.outlines[0].mean(axis=0)
        return any(g.photo_id == card.photo_id and g.lattice.cell_at(*middle) in (g.cells or ()) for g in puzzle.groups)

    unread = tuple(card for card in puzzle.unread if not is_built(card))
    clear = [photo for photo in puzzle.photos if all(card.photo_id != photo.id for card in unread)]
    stale = {heap_note(photo) for photo in clear}
    notes = {index: tuple(note for note in own if note not in stale) for index, own in puzzle.photo_notes.items()}
    return replace(
        puzzle,
        unread=unread,
        notes=tuple(note for note in puzzle.notes if note not in stale),
        photo_notes={index: own for index, own in notes.items() if own},
    )


def _shared_out(groups: Sequence[Group]) -> list[Group]:
    """Each cell belongs to the first group that fills it, so that work seen in two photos counts once."""
    taken: set[Cell] = set()
    kept = []
    for group in groups:
        if group.placed and not group.pinned:
            own = tuple(cell for cell in group.lattice.cells if cell not in taken)
            group = replace(group, lattice=replace(group.lattice, cells=own))
        taken.update(group.cells or ())
        kept.append(group)
    return [group for group in kept if group.count]


def _free_of_loose(puzzle: Puzzle, photos: Sequence[int]) -> Array:
    """(rows, cols): the log-chance that no loose piece of these photos belongs in each cell."""
    evidence = puzzle.evidence
    assert evidence.placement is not None and evidence.grid is not None
    own = evidence.placement.take(np.flatnonzero([puzzle.by_id[i].photo in photos for i in evidence.ids]))
    chances, taken = np.exp(own.odds) / own.width, np.zeros(own.width // 4)
    np.maximum.at(taken, own.columns // 4, chances)
    return np.log((1 - taken).clip(SHARED)).reshape(evidence.grid)
