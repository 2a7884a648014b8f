"""The evidence that the picture gives."""

from dataclasses import dataclass, field, replace

import numpy as np

from pipeline.assembly import assemble
from pipeline.core.evidence import Evidence
from pipeline.gathering.built import place_groups, read_members, with_card_counted_once
from pipeline.gathering.gaps import Gaps, trace_gaps, with_gap_odds
from pipeline.gathering.lid import is_own_photo, swapped, with_own_photo_noted
from pipeline.gathering.mistakes import with_mistakes, with_other_picture
from pipeline.gathering.overlooked import FEW, overlays_of, with_overlooked_work
from pipeline.geometry.shape import are_tiles
from pipeline.matching.belonging import are_plain, is_in_picture
from pipeline.matching.built.votes import Ballot
from pipeline.matching.frame import Registration
from pipeline.matching.grid.registration import guess_registration, register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.placement import Match, match_picture
from pipeline.matching.settled import Settled, source_of
from pipeline.matching.sought import Sought
from pipeline.puzzle import Corners, Photo, Puzzle
from pipeline.system.job import Job

AGREEING = 1.25  # the ratio within which two counts of the built work do
LEAST_GRID_CHANCE = 0.02  # so that confidences still rank the pieces, and a spot in the picture can still be sure


@dataclass(frozen=True, eq=False)
class Open:
    """What the picture leaves for the seams to settle."""

    unmatched: set[int] = field(default_factory=set)  # ids of pieces whose clear print is nowhere in it
    weak: set[int] = field(default_factory=set)  # and of those with any print that fits poorly
    ballots: dict[int, Ballot] = field(default_factory=dict)  # by group id
    gaps: Gaps = field(default_factory=dict)


def match_to_picture(
    puzzle: Puzzle, photo: Photo, patches: Patches, settled: Settled | None, job: Job
) -> tuple[Puzzle, Open]:
    """Another puzzle's picture gives only a note.

    `patches` are those of all the puzzle's pieces.
    """

    def preview(first: Match) -> None:
        if job.on_preview:
            shown = _matched(puzzle, photo, where, first)
            job.preview(replace(shown, board=assemble(shown.evidence, shown.board, shown.groups, job)))

    if is_own_photo(puzzle):
        return with_own_photo_noted(puzzle), Open()
    pieces, picture, hints = puzzle.in_play, Picture.of(photo), puzzle.hints
    job.check()
    in_play = np.isin(list(puzzle.by_id), [piece.id for piece in pieces])
    sought = Sought.of(
        pieces, patches.take(in_play), read_members(puzzle, job), joined=len(puzzle.unseen) + len(puzzle.board.laid)
    )
    if settled and settled.firm:
        where = settled.where
    else:
        given = _given_corners(puzzle, picture)
        where = register(sought, picture, hints, given, settled.where if settled else None, job)
        if not _is_own_picture(puzzle, sought, picture, where, job):
            return swapped(puzzle, job) or with_other_picture(puzzle, plain=are_plain(sought.patches)), Open()
    puzzle = with_mistakes(puzzle, where)
    known = settled.placement if settled else {}
    match = match_picture(sought, picture, where, known, job, preview)
    ballots = {
        group.id: Ballot(members.centres, odds)
        for group, members, odds in zip(puzzle.groups, sought.members, match.members, strict=True)
    }
    puzzle = place_groups(_matched(puzzle, photo, where, match), ballots, picture, where, job)
    puzzle = with_card_counted_once(with_overlooked_work(puzzle, picture, where, job))
    gaps, unmatched = trace_gaps(puzzle, job), {pieces[index].id for index in match.unmatched if where.recognised}
    weak = {pieces[index].id for index in match.weak}
    return with_gap_odds(puzzle, gaps, known), Open(unmatched & puzzle.by_id.keys(), weak, ballots, gaps)


def with_finished_work(puzzle: Puzzle, job: Job) -> Puzzle:
    """With no piece to fit a grid to, built work is sought on the grid that the hints suggest."""
    has_pieces = len(puzzle.pieces) > FEW or (puzzle.pieces and not are_tiles(puzzle.pieces))
    if not puzzle.picture or has_pieces or any(group.placed for group in puzzle.groups):
        return puzzle
    picture = Picture.of(puzzle.picture)
    where = guess_registration(picture, puzzle.hints, _given_corners(puzzle, picture), job)
    guessed = with_overlooked_work(puzzle, picture, where, job) if where else puzzle
    # Where the two agree, the cuts that the detector saw give a better grid than the hints do.
    by_cuts, by_print = (sum(group.count for group in each.groups) for each in (puzzle, guessed))
    return puzzle if by_print / AGREEING < by_cuts < by_print * AGREEING else guessed


def _given_corners(puzzle: Puzzle, picture: Picture) -> Corners | None:
    assert puzzle.picture is not None
    zoom = picture.pixels.shape[1] / puzzle.picture.size[0]
    return puzzle.hints.corners and tuple((x * zoom, y * zoom) for x, y in puzzle.hints.corners)


def _is_own_picture(puzzle: Puzzle, sought: Sought, picture: Picture, where: Registration, job: Job) -> bool:
    hints = puzzle.hints
    # Corners from the person say that this is the picture, and are believed of pieces too plain to deny it.
    if where.obvious or ((where.recognised or hints.corners) and is_in_picture(sought, picture, where, job)):
        return True
    return bool((hints.grid or hints.piece_count) and any(overlays_of(puzzle, picture, job)))


def _matched(puzzle: Puzzle, photo: Photo, where: Registration, match: Match) -> Puzzle:
    ids = tuple(piece.id for piece in puzzle.in_play)
    return replace(
        puzzle,
        corners=tuple((x, y) for x, y in (where.frame.corners * photo.size).round(1).tolist()),
        cell_aspect=where.aspect,
        evidence=Evidence(
            ids,
            where.grid,
            match.placement,
            source=source_of(puzzle),
            grid_chance=max(1 - where.doubt, LEAST_GRID_CHANCE),
        ),
        stages=puzzle.stages + match.stages,
        notes=puzzle.notes + match.notes,
    )
