"""Opening. A project may come from anyone: nothing is extracted, and sizes are checked before memory is spent."""

import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import msgspec
import numpy as np

from models.arrays import Array, Pixels
from pipeline.disk import open_input
from pipeline.errors import InputError
from pipeline.evidence import Evidence
from pipeline.images import decode, stored_size
from pipeline.piece import Piece
from pipeline.project.arrays import StoredArray, unpack
from pipeline.project.manifest import (
    FORMAT,
    MANIFEST,
    MANIFEST_BYTES,
    Manifest,
    StoredEvidence,
    StoredPhoto,
    StoredPiece,
    TooLarge,
    Versioned,
    check,
)
from pipeline.puzzle import Photo, Puzzle

THREADS = 3  # each holds one decoded photo
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, OverflowError, RuntimeError, ValueError)


class _Newer(Exception):
    """Written in a later format."""


def open_project(path: Path) -> Puzzle:
    with open_input(path) as file:
        is_zip = file.read(2) == b"PK"
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_puzzle(archive, _read_manifest(archive))
        except _Newer as error:
            raise InputError(f"{path} was saved by a newer Jigsight. Update Jigsight to open it.") from error
        except TooLarge as error:
            raise InputError(f"{path} is over the limit of {error}. Solve the puzzle from fewer photos.") from error
        except (*DAMAGE, msgspec.MsgspecError, InputError) as error:
            if not is_zip:
                raise InputError(f"{path} is not a Jigsight project. Choose a .jigsight file.") from error
            remedy = "Open another copy of it, or solve the photos again."
            raise InputError(f"{path} is damaged, cut short or not a Jigsight project. {remedy}") from error


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    text = _read(archive, MANIFEST, MANIFEST_BYTES)
    if msgspec.json.decode(text, type=Versioned).format > FORMAT:
        raise _Newer
    manifest = msgspec.json.decode(text, type=Manifest)
    check(manifest, sum(member.file_size for member in archive.infolist()))
    return manifest


def _read_puzzle(archive: zipfile.ZipFile, manifest: Manifest) -> Puzzle:
    photos = tuple(_read_photo(archive, stored) for stored in manifest.photos)
    picture = _read_photo(archive, manifest.picture) if manifest.picture else None
    if picture:
        decode(picture, longest=64)  # so that damage shows now, and not when it is first drawn
    in_photo: list[list[StoredPiece]] = [[] for _ in photos]
    for stored in manifest.pieces:
        in_photo[stored.photo].append(stored)
    with ThreadPoolExecutor(THREADS) as pool:
        evidence = pool.submit(_read_evidence, archive, manifest.evidence)
        found = pool.map(lambda photo, pieces: _read_crops(archive, photo, pieces), photos, in_photo)
        crops = {piece_id: crop for some in found for piece_id, crop in some.items()}
    sides, kinds = _read_array(archive, manifest.sides), _read_array(archive, manifest.kinds)
    pieces = tuple(
        Piece(stored.id, stored.photo, sides[index], kinds[index], crops[stored.id], stored.origin)
        for index, stored in enumerate(manifest.pieces)
    )
    if not (sides.dtype.kind == kinds.dtype.kind == "f" and all(map(_is_sound, pieces))):
        raise ValueError("a piece has an impossible shape")
    return Puzzle(
        photos=photos,
        picture=picture,
        hints=manifest.hints,
        pieces=pieces,
        corners=manifest.corners,
        cell_aspect=manifest.cell_aspect,
        evidence=evidence.result(),
        board=manifest.board,
        aside=manifest.aside,
        stages=manifest.stages,
        notes=manifest.notes,
    )


def _read_photo(archive: zipfile.ZipFile, stored: StoredPhoto) -> Photo:
    data = _read(archive, stored.member)
    if not data.startswith((b"\xff\xd8", b"\x89PNG")) or stored_size(data, stored.name) != stored.size:
        raise ValueError(f"{stored.member} is not the stated image")
    return Photo(stored.name, stored.size, data)


def _read_crops(archive: zipfile.ZipFile, photo: Photo, pieces: list[StoredPiece]) -> dict[int, Pixels]:
    pixels, crops = decode(photo), {}
    for piece in pieces:
        crop = _read_array(archive, piece.crop)
        if crop.ndim == 2:
            (x, y), (height, width), alpha = piece.origin, crop.shape, crop
            crop = cv2.cvtColor(pixels[y : y + height, x : x + width], cv2.COLOR_RGB2RGBA)
            crop[..., 3] = alpha
        crops[piece.id] = crop
    return crops


def _read_evidence(archive: zipfile.ZipFile, stored: StoredEvidence) -> Evidence:
    arrays = {name: _read_array(archive, array) for name, array in stored.arrays.items()}
    for name, array in arrays.items():
        # Minus infinity is a fair log-odds; NaN fails the comparison.
        if array.dtype.kind not in ("iu" if name == "tokens" else "f") or not array.max(initial=0) < np.inf:
            raise ValueError(f"the evidence of {name} is not made of numbers")
    return Evidence(ids=stored.ids, grid=stored.grid, upright=stored.upright, **arrays)


def _is_sound(piece: Piece) -> bool:
    """Its outline is about where its crop is, and it has a body."""
    extent = np.array(piece.crop.shape[1::-1])
    near = np.abs(piece.sides - (piece.origin + extent / 2)) <= 2 * extent.max()
    return bool(near.all() and (np.abs(piece.kinds - 0.5) <= 0.501).all() and piece.size > 0.1)


def _read_array(archive: zipfile.ZipFile, stored: StoredArray) -> Array:
    return unpack(stored, _read(archive, stored.member))


def _read(archive: zipfile.ZipFile, name: str, most: float = np.inf) -> bytes:
    member = archive.getinfo(name)
    # Only these two methods are unpacked in bounded steps.
    if member.file_size > most or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is too large, or packed in an unknown way")
    with archive.open(member) as file:
        return file.read(member.file_size)
