"""From pixels to the evidence for poses, which needs no grid: for a free cut, or while a grid is unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline.assembly.free.joins import Steps, squareness
from pipeline.assembly.free.settings import FREE
from pipeline.board import SURE
from pipeline.core.evidence import Evidence
from pipeline.core.free_cut import FreeCut, InPicture, Poses
from pipeline.core.shortlists import Shortlists
from pipeline.core.table import Photo
from pipeline.geometry.cuts import are_cornerless
from pipeline.geometry.outlines import levels_of
from pipeline.hints import Corners, Hints
from pipeline.matching.fit import PictureFit
from pipeline.matching.frame import Frame
from pipeline.matching.free.edge import edge_of
from pipeline.matching.free.poses import frame_of, match_freely
from pipeline.matching.free.queries import FreeQueries
from pipeline.matching.grid.registration import quads_of
from pipeline.matching.mistakes import mirroring_noted, not_found_noted
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.matching.settled import source_of
from pipeline.notes import Note
from pipeline.piece import Piece
from pipeline.seams.free import read_rims
from pipeline.system.job import Job

OUTLINES = "Outlines"
NOMINAL_COUNT = 100  # gives a picture some size until a piece tells its true one


@dataclass(frozen=True, eq=False)
class Posed:
    evidence: Evidence
    corners: Corners | None = None  # in the picture's pixels
    stages: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    cell_aspect: float = 1.0


def posed(
    pieces: Sequence[Piece],
    photo: Photo | None,
    hints: Hints,
    job: Job,
    awaits_grid: bool = False,
    frame: Frame | None = None,
) -> Posed:
    """`awaits_grid` is as in `FreeCut`. A `frame` that is known spares the search for it."""
    ids = tuple(piece.id for piece in pieces)
    if photo is None:
        return Posed(Evidence(ids, free=read_rims(pieces, levels_of(pieces), Poses.none(), job)), None, (OUTLINES,))
    picture = Picture.of(photo)
    queries = FreeQueries.of(pieces, awaits_grid, job)
    frame = frame or frame_of(queries, picture, hints, picture.scaled(hints.corners, photo), job)
    if frame is None:
        return replace(posed(pieces, None, hints, job), notes=(not_found_noted(queries.patches, hints),))

    match = match_freely(queries, picture, frame, hints.cell_count, job)
    cut = replace(read_rims(pieces, match.levels, match.clear, job), picture=match.picture, awaits_grid=awaits_grid)
    notes = mirroring_noted(hints) if frame.is_mirrored else ()
    evidence = Evidence(ids, source=source_of(photo, hints), free=cut)
    return Posed(evidence, _corners(frame, photo), (*match.stages, OUTLINES), match.notes + notes)


def lid_alone(photo: Photo, hints: Hints, job: Job) -> Posed:
    """Before any piece is seen: where the puzzle seems to lie in its picture, and its grid if that was given."""
    picture = Picture.of(photo)
    quad = quads_of(picture, picture.scaled(hints.corners, photo), job)[0]
    frame = quad.frame(hints.cell_count or NOMINAL_COUNT)
    source = source_of(photo, hints)
    if hints.grid:
        doubt = MATCHING.marked_grid_doubt if hints.corners else MATCHING.unseen_grid_doubt
        grid = min(
            hints.grid, hints.grid.transposed, key=lambda grid: abs(math.log(quad.aspect * grid.rows / grid.cols))
        )
        placement = Shortlists.of_dense(np.zeros((0, 4 * grid.cell_count)))
        evidence = Evidence((), grid, placement, source=source, grid_chance=1 - doubt)
        return Posed(evidence, _corners(frame, photo), cell_aspect=quad.aspect * grid.rows / grid.cols)
    edge = edge_of(picture, frame, np.zeros(0), None)
    cut = FreeCut.of_no_piece(InPicture(frame.size, edge, Poses.none(), np.zeros(0, np.float32)), hints.cut != "free")
    return Posed(Evidence(source=source, free=cut), _corners(frame, photo))


def _corners(frame: Frame, photo: Photo) -> Corners:
    return tuple((x, y) for x, y in (frame.corners * photo.size).round(1).tolist())


def lie_in_grid(pieces: Sequence[Piece], islands: Sequence[Steps]) -> bool:
    """Whether pieces that were put together with no grid turn out to have one."""
    measured = squareness(islands)
    return not are_cornerless(pieces) if measured is None else measured > FREE.grid_squareness


def leave_grid_open(pieces: Sequence[Piece], fit: PictureFit | None, hints: Hints, was_open: bool) -> bool:
    """Whether these are so few that their rows and columns would be a mere guess. An open grid waits to be sure."""
    if len(pieces) >= MATCHING.fewest_for_whole:
        return False
    if are_cornerless(pieces) or (len(pieces) < MATCHING.fewest_to_object and not (fit and hints.piece_count)):
        return True
    return fit is not None and fit.where.doubt > (1 - SURE if was_open else MATCHING.most_grid_doubt)
