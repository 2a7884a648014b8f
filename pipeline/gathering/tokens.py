"""PuzLM's share of the evidence. Torch is imported late, so that grids which have no use for it never wait for it."""

from dataclasses import replace

import numpy as np

from models.arrays import Array
from models.errors import BackboneError
from models.puzlm.config import VIEWS
from pipeline.assembly.mixtures import separate_pictures
from pipeline.assembly.parts import puzlm_grid
from pipeline.core.evidence import sparse_seams
from pipeline.puzzle import Aside, Puzzle
from pipeline.seams.tiles import tile_gap, tile_seams
from pipeline.seams.tiles.faces import square_faces
from pipeline.system.job import Job

PUZLM, DINOV2, CLUSTERS = "PuzLM", "DINOv2", "Cluster assembly"
MOST_COMPARED = 120  # tiles: DINOv2 sees each, and PuzLM compares every pair
WITHOUT_DINOV2 = "The tiles were placed without it, so more of them may be wrong."
MIXED = "The tiles seem to come from {} pictures, which are shown apart. If they are one, give the number of pieces."


def read_tokens(puzzle: Puzzle, job: Job) -> Puzzle:
    """PuzLM places a small square grid: of any pieces with a picture, and of plain tiles without."""
    evidence, hints, count = puzzle.evidence, puzzle.hints, len(puzzle.evidence.ids)
    if not count:
        return puzzle
    if evidence.placement is not None:
        return _with_tokens(puzzle, _faces(puzzle, job), job) if puzlm_grid(evidence.grid, count) else puzzle
    if evidence.flat is not None:
        return _with_stage(puzzle, CLUSTERS)

    grid = hints.grid or puzlm_grid(None, max(hints.piece_count or 0, count))
    puzzle = replace(puzzle, evidence=replace(evidence, grid=grid, gap=tile_gap(hints)))
    if not puzlm_grid(grid, count):
        if puzzle.evidence.gap and count <= MOST_COMPARED:  # where no pixel is lost, the gradients need no help
            puzzle = _with_parts(_with_opinion(puzzle, job), job)
        if not any(
            puzlm_grid(puzzle.evidence.grid, len(part)) for part in puzzle.evidence.parts or [puzzle.evidence.ids]
        ):
            return _with_stage(puzzle, CLUSTERS)
    faces = _faces(puzzle, job)
    if evidence.seams is not None:
        puzzle, features = _features(puzzle, faces, job, VIEWS)
        puzzle = replace(puzzle, evidence=replace(puzzle.evidence, features=features))
    return _with_tokens(puzzle, faces, job)


def without_dinov2(puzzle: Puzzle, error: BackboneError) -> Puzzle:
    return replace(puzzle, notes=(*puzzle.notes, f"{error} {WITHOUT_DINOV2}"))


def lacks_dinov2(puzzle: Puzzle) -> bool:
    """Whether this solve has already failed to get it. Asking again would only wait for the network again."""
    return any(note.endswith(WITHOUT_DINOV2) for note in puzzle.notes)


def _with_tokens(puzzle: Puzzle, faces: Array, job: Job) -> Puzzle:
    job.report("Reading borders with PuzLM")
    from pipeline.seams.tiles.views import tokens_of
    from pipeline.system.puzlm import has_own_puzlm

    tokens = tokens_of(faces, job, alone=puzzle.evidence.is_bare)
    evidence = replace(puzzle.evidence, tokens=tokens, own_puzlm=job.models if has_own_puzlm(job) else None)
    return _with_stage(replace(puzzle, evidence=evidence), PUZLM)


def _features(puzzle: Puzzle, faces: Array, job: Job, views: int) -> tuple[Puzzle, Array | None]:
    job.report("Looking at the tiles with DINOv2")
    from pipeline.seams.tiles.views import features_of

    try:
        features = None if lacks_dinov2(puzzle) else features_of(faces, job, views)
    except BackboneError as error:
        return without_dinov2(puzzle, error), None
    return puzzle if features is None else _with_stage(puzzle, DINOV2), features


def _with_opinion(puzzle: Puzzle, job: Job) -> Puzzle:
    from pipeline.seams.tiles.opinion import with_opinion
    from pipeline.seams.tiles.views import tokens_of
    from pipeline.system.puzlm import puzlm

    faces = _faces(puzzle, job)
    puzzle, features = _features(puzzle, faces, job, 1)
    if features is None:
        return puzzle
    evidence = with_opinion(puzzle.evidence, puzlm(job), tokens_of(faces, job, 1), features)
    return _with_stage(replace(puzzle, evidence=evidence), PUZLM)


def _with_parts(puzzle: Puzzle, job: Job) -> Puzzle:
    """Where tiles of several pictures lie mixed, those of each are compared again among themselves."""
    evidence = puzzle.evidence
    if evidence.grid or puzzle.hints.piece_count or len(parts := separate_pictures(evidence, job)) == 1:
        return puzzle
    assert evidence.seams is not None
    seams, pieces = evidence.seams.by_piece(), puzzle.compared
    for part in parts:
        if puzlm_grid(None, len(part)):
            among = tile_seams([pieces[index] for index in part], puzzle.hints, job)
            seams[np.ix_(part, range(4), part, range(4))] = among.by_piece()
    pictures = tuple(tuple(evidence.ids[index] for index in part) for part in parts if len(part) > 1)
    strays = {evidence.ids[part[0]]: Aside.STRAY for part in parts if len(part) == 1}
    evidence = replace(evidence, seams=sparse_seams(seams)).without(strays)
    puzzle = replace(puzzle, aside={**puzzle.aside, **strays})
    if len(pictures) == 1:
        return replace(puzzle, evidence=replace(evidence, grid=puzlm_grid(None, len(evidence.ids))))
    return replace(
        puzzle, evidence=replace(evidence, parts=pictures), notes=(*puzzle.notes, MIXED.format(len(pictures)))
    )


def _faces(puzzle: Puzzle, job: Job) -> Array:
    job.check()
    from pipeline.seams.tiles.views import face_size

    size = face_size(job, alone=puzzle.evidence.is_bare)
    return square_faces(puzzle.compared, size, digital=bool(puzzle.hints.tile))


def _with_stage(puzzle: Puzzle, stage: str) -> Puzzle:
    return puzzle if stage in puzzle.stages else replace(puzzle, stages=(*puzzle.stages, stage))
