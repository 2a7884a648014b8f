"""The migration from format 1, which had whole tables of evidence, arrays of its own coding, and no sightings."""

import zlib
from dataclasses import replace
from typing import IO

import numpy as np
from msgspec import Struct, structs

from models.arrays import Array
from pipeline import lazy
from pipeline.core.evidence import sparse_evidence
from pipeline.project.arrays import Load, StoredArray
from pipeline.project.format2 import Sentences, upgrade_notes
from pipeline.project.rules import check_arrays
from pipeline.project.stored import (
    FORMAT,
    Manifest,
    Pair,
    Points,
    Reason,
    StoredBoard,
    StoredEvidence,
    StoredHints,
    StoredPhoto,
    StoredPiece,
    Versioned,
)
from pipeline.puzzle import Aside, Puzzle

CHUNK_BYTES = 4_000_000  # unpacked at a time, so that a large array is never held twice
SLACK_BYTES = 1000  # by which zlib may lengthen a tiny array


class Evidence1(Struct):
    ids: tuple[int, ...]
    grid: Pair | None
    upright: bool
    arrays: dict[str, StoredArray]
    source: str = ""

    @property
    def tables(self) -> dict[str, StoredArray]:
        """Those that format 2 keeps sparse."""
        return {name: array for name, array in self.arrays.items() if name in ("placement", "seams")}


class Manifest1(Versioned):
    """It shares the types that format 2 has only added to."""

    photos: list[StoredPhoto]
    picture: StoredPhoto | None
    hints: StoredHints
    pieces: list[StoredPiece]
    sides: StoredArray
    kinds: StoredArray
    corners: Points | None
    cell_aspect: float
    evidence: Evidence1
    board: StoredBoard
    aside: dict[int, Reason]
    stages: tuple[str, ...]
    notes: tuple[str, ...]
    photo_notes: dict[int, tuple[str, ...]] | None = None


def upgrade_manifest(old: Manifest1) -> Manifest:
    """All that can be carried over without unpacking anything. `upgrade_puzzle` adds the rest."""
    evidence = old.evidence
    count = len(old.evidence.ids)
    shapes = {"placement": evidence.grid and (count, *evidence.grid, 4), "seams": (count, 4, count, 4)}
    if any(table.shape != shapes[name] for name, table in evidence.tables.items()):
        raise ValueError("the evidence has the wrong shape")
    untabled = StoredEvidence(evidence.ids, evidence.grid, evidence.upright, evidence.source)
    untabled.flat = evidence.arrays.get("flat")
    untabled.tokens = evidence.arrays.get("tokens")
    photos = [structs.replace(photo, id=str(number)) for number, photo in enumerate(old.photos, 1)]
    sentences = Sentences(old.notes, _notes_by_name(old) if old.photo_notes is None else old.photo_notes)
    return Manifest(
        format=FORMAT,
        photos=photos,
        picture=old.picture,
        hints=old.hints,
        pieces=[_upgrade_piece(piece, old.aside.get(piece.id)) for piece in old.pieces],
        sides=old.sides,
        kinds=old.kinds,
        corners=old.corners,
        cell_aspect=old.cell_aspect,
        evidence=untabled,
        board=old.board,
        stages=old.stages,
        advice=upgrade_notes(sentences, photos),
    )


def upgrade_puzzle(puzzle: Puzzle, old: Manifest1, load: Load) -> Puzzle:
    """Shortlist the whole tables, and find the piece that each second shot shows."""
    tables = {name: load(table) for name, table in old.evidence.tables.items()}
    # Minus infinity is a fair log-odds; NaN fails the comparison.
    if not all(table.dtype.kind == "f" and table.max(initial=0) < np.inf for table in tables.values()):
        raise ValueError("the evidence is not made of numbers")
    sparse = sparse_evidence(puzzle.evidence.ids, puzzle.evidence.grid, tables.get("placement"), tables.get("seams"))
    puzzle = replace(puzzle, evidence=replace(puzzle.evidence, placement=sparse.placement, seams=sparse.seams))
    check_arrays(puzzle)  # or it could be saved as a project that does not open
    if Aside.DUPLICATE not in puzzle.aside.values():
        return puzzle
    links = lazy.link_second_shots(puzzle).second_shots
    named = {i: shot for i, shot in links.items() if puzzle.aside.get(i) == Aside.DUPLICATE}
    return replace(puzzle, second_shots=named)


def read_planes(file: IO[bytes], stored: StoredArray) -> Array:
    """A zlib stream of the first byte of every number, then the second, and so on. No more than is stated is read."""
    array = np.empty(stored.shape, stored.dtype)
    if array.size:
        unpacker = zlib.decompressobj()
        data = file.read(2 * stored.nbytes + SLACK_BYTES)
        for plane in array.reshape(-1, 1).view(np.uint8).T:
            for start in range(0, len(plane), CHUNK_BYTES):
                part = plane[start : start + CHUNK_BYTES]
                raw = unpacker.decompress(data, len(part))
                data = unpacker.unconsumed_tail
                if len(raw) < len(part):
                    raise ValueError("an array is smaller than its stated size")
                part[:] = np.frombuffer(raw, np.uint8)
        if unpacker.decompress(data, 1):
            raise ValueError("an array is larger than its stated size")
    return array


def _upgrade_piece(piece: StoredPiece, aside: Reason | None) -> StoredPiece:
    return structs.replace(piece, aside=aside, back=float(aside == "face down"))


def _notes_by_name(old: Manifest1) -> dict[int, tuple[str, ...]]:
    """Where the file does not say which notes are about a photo, they are those that name it."""
    found = {
        index: tuple(note for note in old.notes if any(f" {photo.name}{end} " in f" {note}" for end in ("", ".")))
        for index, photo in enumerate(old.photos)
    }
    return {index: notes for index, notes in found.items() if notes}
