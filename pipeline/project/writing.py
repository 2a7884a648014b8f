"""Saving a project."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, cast

import msgspec
import numpy as np

from models.arrays import Array
from pipeline.core.table import Photo
from pipeline.errors import InputError, SaveError
from pipeline.images import decode
from pipeline.piece import SIDE_POINTS
from pipeline.project.arrays import Kind, StoredArray, write_npy
from pipeline.project.crops import stored_crop
from pipeline.project.rules import TooLarge, check_arrays, check_image, check_manifest, check_manifest_size
from pipeline.project.stored import (
    FORMAT,
    MANIFEST,
    Manifest,
    StoredBoard,
    StoredEvidence,
    StoredGroup,
    StoredHints,
    StoredNote,
    StoredPhoto,
    StoredPiece,
    StoredStep,
    StoredUnread,
)
from pipeline.puzzle import Puzzle
from pipeline.system.disk import replacing

DEFLATE_LEVEL = 1  # the quickest, for autosaves
STEP_FOLDER = "step/"


class _Members:
    """What one manifest refers to, by name. It uses those of the `main` one wherever they are the same."""

    def __init__(self, folder: str = "", main: "_Members | None" = None) -> None:
        self.images: dict[str, bytes] = {}
        self.arrays: dict[str, Array] = {}
        self._folder = folder
        self._main_images = {data: member for member, data in main.images.items()} if main else {}
        self._main_arrays = main.arrays if main else {}

    def add_image(self, stem: str, photo: Photo) -> StoredPhoto:
        suffix = "png" if photo.data.startswith(b"\x89PNG") else "jpg"
        member = self._main_images.pop(photo.data, f"{self._folder}{stem}.{suffix}")
        self.images[member] = photo.data
        return StoredPhoto(member, photo.name, photo.size, photo.id, photo.past)

    def add_array(self, stem: str, array: Array) -> StoredArray:
        member = f"{stem}.npy"
        twin = self._main_arrays.get(member)
        if twin is None or twin.dtype != array.dtype or not np.array_equal(twin, array):
            member = self._folder + member
        self.arrays[member] = array
        return StoredArray(member, cast(Kind, array.dtype.str), array.shape)


def save_project(puzzle: Puzzle, path: Path) -> None:
    """Whatever happens, `path` is left as either the old file or the whole new one."""
    with replacing(path) as file:
        write_project(puzzle, file, path)


def write_project(puzzle: Puzzle, file: BinaryIO, path: Path) -> None:
    """`path` is for messages."""
    main = _Members()
    kept = _Members()
    manifests = {}
    manifest = _manifest(puzzle, main)
    if step := puzzle.step:
        kept = _Members(STEP_FOLDER, main)
        manifest.step = StoredStep(step.name, STEP_FOLDER + MANIFEST, step.is_undone)
        manifests[manifest.step.member] = _checked(_manifest(step.other, kept), step.other, kept, path)
    manifests = {MANIFEST: _checked(manifest, puzzle, main, path), **manifests}
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal puzzles give equal files.
        for name, text in manifests.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
        for name, data in (main.images | kept.images).items():
            archive.writestr(zipfile.ZipInfo(name), data)
        for name, array in (main.arrays | kept.arrays).items():
            write_npy(npy := io.BytesIO(), array)
            archive.writestr(zipfile.ZipInfo(name), npy.getvalue(), zipfile.ZIP_DEFLATED, DEFLATE_LEVEL)


def _checked(manifest: Manifest, puzzle: Puzzle, members: _Members, path: Path) -> bytes:
    """Its text, once it has passed every check that opening makes."""
    text = msgspec.json.encode(manifest, enc_hook=lambda number: number.item())
    try:
        check_manifest_size(len(text))
        check_manifest(msgspec.json.decode(text, type=Manifest), sum(map(len, members.images.values())))
        for image in manifest.images:
            check_image(image, members.images[image.member])
        check_arrays(puzzle)
    except TooLarge as error:
        raise SaveError(f"{path} would be over the limit of {error}. Remove some photos, and save again.") from error
    except (ValueError, InputError) as error:
        raise SaveError(f"{path} would not open again: {error}. Undo the last change, and save again.") from error
    return text


def _manifest(puzzle: Puzzle, members: _Members) -> Manifest:
    pieces = puzzle.pieces
    store = members.add_array
    pixels_of = lru_cache(maxsize=1)(decode)
    by_photo = sorted(pieces, key=lambda piece: piece.photo)
    crops = {p.id: store(f"crops/{p.id}", stored_crop(p, puzzle.photos[p.photo], pixels_of)) for p in by_photo}
    return Manifest(
        format=FORMAT,
        photos=[members.add_image(f"photos/{index}", photo) for index, photo in enumerate(puzzle.photos)],
        picture=members.add_image("picture", puzzle.picture) if puzzle.picture else None,
        hints=StoredHints.of(puzzle.hints),
        pieces=[StoredPiece.of(piece, puzzle, crops[piece.id]) for piece in pieces],
        sides=store("sides", np.reshape([piece.sides for piece in pieces], (-1, 4, SIDE_POINTS, 2))),
        kinds=store("kinds", np.reshape([piece.kinds for piece in pieces], (-1, 4, 3))),
        corners=puzzle.corners,
        cell_aspect=puzzle.cell_aspect,
        evidence=StoredEvidence.of(puzzle.evidence, store),
        board=StoredBoard.of(puzzle.board),
        stages=puzzle.stages,
        advice=[StoredNote.of(note) for note in puzzle.advice],
        groups=[StoredGroup.of(group, store) for group in puzzle.groups],
        unread=[StoredUnread.of(card, f"unread/{index}", store) for index, card in enumerate(puzzle.unread)],
        highest_piece_id=puzzle.highest_piece_id,
        highest_group_id=puzzle.highest_group_id,
        no_spoilers=puzzle.no_spoilers,
        edited=puzzle.edited,
    )
