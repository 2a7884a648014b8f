"""From pixels to the evidence for poses, which needs no grid: for a free cut, or while a grid is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.assembly.free import assemble_free
from pipeline.assembly.free.joins import three_way_share
from pipeline.assembly.free.settings import FREE
from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Photo
from pipeline.geometry.cuts import are_cornerless
from pipeline.geometry.outlines import levels_of
from pipeline.hints import Corners, Hints
from pipeline.matching.belonging import are_plain
from pipeline.matching.free.poses import frame_of, match_freely
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settled import source_of
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.seams.free import read_rims
from pipeline.system.job import Job

OUTLINES = "Outlines"


@dataclass(frozen=True, eq=False)
class Posed:
    evidence: Evidence
    corners: Corners | None = None  # in the picture's pixels
    stages: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


def posed(pieces: Sequence[Piece], photo: Photo | None, hints: Hints, job: Job) -> Posed:
    ids = tuple(piece.id for piece in pieces)
    levels = levels_of(pieces)
    notes: tuple[Note, ...] = ()
    if photo:
        picture = Picture.of(photo)
        patches = Patches.as_they_lie(pieces, levels, job)
        if frame := frame_of(patches, picture, hints, picture.scaled(hints.corners, photo), job):
            match = match_freely(pieces, levels, patches, picture, frame, hints.cell_count or len(pieces), job)
            cut = replace(read_rims(pieces, match.levels, job), picture=match.picture)
            corners = tuple((x, y) for x, y in (frame.corners * photo.size).round(1).tolist())
            if frame.is_mirrored:
                notes = (Note(Kind.MIRRORED, hints=hints, picture="mirror"),)
            evidence = Evidence(ids, source=source_of(photo, hints), free=cut)
            return Posed(evidence, corners, (*match.stages, OUTLINES), match.notes + notes)
        kind = Kind.TOO_PLAIN if are_plain(patches) else Kind.OTHER_PICTURE
        notes = (Note(kind, hints=replace(hints, corners=None), picture="drop"),)
    return Posed(Evidence(ids, free=read_rims(pieces, levels, job)), None, (OUTLINES,), notes)


def board_if_free(pieces: Sequence[Piece], evidence: Evidence, job: Job) -> Board | None:
    """The pieces put together with no grid, unless they then turn out to lie in one."""
    board = assemble_free(evidence, Board(), Constraints(), job)
    share = three_way_share(evidence, board)
    is_free = are_cornerless(pieces) if share is None else share > FREE.three_way_share
    return board if is_free else None
