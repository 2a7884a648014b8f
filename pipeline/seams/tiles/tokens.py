"""PuzLM's share of the evidence. It places a small square grid: of any pieces with a picture, and of tiles without."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array
from models.errors import BackboneError
from models.puzlm.config import VIEWS
from pipeline import lazy
from pipeline.assembly.mixtures import separate_pictures
from pipeline.assembly.parts import puzlm_grid
from pipeline.core.evidence import Evidence, sparse_seams
from pipeline.hints import Hints
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.seams.settings import SEAMS
from pipeline.seams.tiles import tile_gap, tile_seams
from pipeline.seams.tiles.faces import square_faces
from pipeline.system.job import Job

PUZLM = "PuzLM"
DINOV2 = "DINOv2"


def with_tokens(
    evidence: Evidence, pieces: Sequence[Piece], hints: Hints, job: Job
) -> tuple[Evidence, list[str], list[Note]]:
    """With the stages that ran, and notes. A tile that belongs with no other is left out of the evidence."""
    reader = _Reader({piece.id: piece for piece in pieces}, hints, job)
    return reader.read(evidence), list(dict.fromkeys(reader.stages)), reader.notes


class _Reader:
    def __init__(self, pieces: dict[int, Piece], hints: Hints, job: Job) -> None:
        self._pieces = pieces
        self._hints = hints
        self._job = job
        self._has_dinov2 = True  # until it fails: asking again would only wait for the network again
        self.stages: list[str] = []
        self.notes: list[Note] = []

    def read(self, evidence: Evidence) -> Evidence:
        count = len(evidence.ids)
        if evidence.placement is not None:
            return self._with_tokens(evidence, self._faces(evidence)) if puzlm_grid(evidence.grid, count) else evidence
        if evidence.flat is not None:
            return evidence

        grid = self._hints.grid or puzlm_grid(None, max(self._hints.piece_count or 0, count))
        evidence = replace(evidence, grid=grid, gap=tile_gap(self._hints))
        if not puzlm_grid(grid, count):
            if evidence.gap and count <= SEAMS.most_for_opinion:  # where no pixel is lost, the gradients need no help
                evidence = self._with_parts(self._with_opinion(evidence))
            if not any(puzlm_grid(evidence.grid, len(part)) for part in evidence.parts or [evidence.ids]):
                return evidence
        faces = self._faces(evidence)
        if evidence.seams is not None:
            evidence = replace(evidence, features=self._features(faces, VIEWS))
        return self._with_tokens(evidence, faces)

    def _faces(self, evidence: Evidence) -> Array:
        self._job.check()
        size = lazy.face_size(self._job, alone=evidence.is_bare)
        return square_faces([self._pieces[i] for i in evidence.ids], size, digital=bool(self._hints.tile))

    def _with_tokens(self, evidence: Evidence, faces: Array) -> Evidence:
        self._job.report("Reading borders with PuzLM")
        self.stages.append(PUZLM)
        tokens = lazy.tokens_of(faces, self._job, alone=evidence.is_bare)
        return replace(evidence, tokens=tokens, own_puzlm=self._job.models if lazy.has_own_puzlm(self._job) else None)

    def _features(self, faces: Array, views: int) -> Array | None:
        self._job.report("Looking at the tiles with DINOv2")
        try:
            features = lazy.features_of(faces, self._job, views) if self._has_dinov2 else None
        except BackboneError as error:
            self._has_dinov2 = False
            self.notes.append(Note(Kind.TILES_WITHOUT_DINOV2, {"cause": str(error)}))
            return None
        if features is not None:
            self.stages.append(DINOV2)
        return features

    def _with_opinion(self, evidence: Evidence) -> Evidence:
        faces = self._faces(evidence)
        if (features := self._features(faces, 1)) is None:
            return evidence
        self.stages.append(PUZLM)
        return lazy.with_opinion(evidence, lazy.puzlm(self._job), lazy.tokens_of(faces, self._job, 1), features)

    def _with_parts(self, evidence: Evidence) -> Evidence:
        """Where tiles of several pictures lie mixed, those of each are compared again among themselves."""
        if evidence.grid or self._hints.piece_count or len(parts := separate_pictures(evidence, self._job)) == 1:
            return evidence
        assert evidence.seams is not None
        seams = evidence.seams.by_piece()
        for part in parts:
            if puzlm_grid(None, len(part)):
                among = tile_seams([self._pieces[evidence.ids[index]] for index in part], self._hints, self._job)
                seams[np.ix_(part, range(4), part, range(4))] = among.by_piece()
        pictures = tuple(tuple(evidence.ids[index] for index in part) for part in parts if len(part) > 1)
        strays = {evidence.ids[part[0]] for part in parts if len(part) == 1}
        evidence = replace(evidence, seams=sparse_seams(seams)).without(strays)
        if len(pictures) == 1:
            return replace(evidence, grid=puzlm_grid(None, len(evidence.ids)))
        self.notes.append(Note(Kind.MIXED_PICTURES, {"count": len(pictures)}))
        return replace(evidence, parts=pictures)
