"""Opening. A project may come from anyone: nothing is extracted, and sizes are checked before memory is spent."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO

import msgspec

from models.arrays import Array
from pipeline.core.limits import MAX_PROJECT_BYTES
from pipeline.errors import InputError
from pipeline.images import decode, stored_size
from pipeline.piece import Piece
from pipeline.project import crops, format1
from pipeline.project.arrays import StoredArray, read_npy
from pipeline.project.rules import TooLarge, check_arrays, check_manifest, has_readable_tokens
from pipeline.project.stored import ASIDES, FORMAT, MANIFEST, Load, Manifest, StoredPhoto, Versioned
from pipeline.puzzle import Photo, Puzzle
from pipeline.system.disk import open_input
from pipeline.system.spill import Spill
from pipeline.system.threads import usable_cores

MANIFEST_BYTES = 30_000_000
MOST_THREADS = 3  # each holds one decoded photo
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, OverflowError, RuntimeError)
BAD_CONTENTS = (ValueError, TypeError, SyntaxError, TokenError, msgspec.MsgspecError, InputError)


class _Newer(Exception):
    """Written in a later format."""


def open_project(path: Path) -> Puzzle:
    with open_input(path) as file:
        is_zip = file.read(2) == b"PK"
        try:
            with zipfile.ZipFile(file) as archive:
                return _with_usable_evidence(_read_any_format(archive))
        except _Newer as error:
            raise InputError(f"{path} was saved by a newer Jigsight. Update Jigsight to open it.") from error
        except TooLarge as error:
            raise InputError(f"{path} is over the limit of {error}. Solve the puzzle from fewer photos.") from error
        except (*BAD_ZIP, *BAD_CONTENTS) as error:
            if not is_zip:
                raise InputError(f"{path} is not a Jigsight project. Choose a .jigsight file.") from error
            remedy = "Open another copy of it, or solve the photos again."
            raise InputError(f"{path} is damaged, cut short or not a Jigsight project. {remedy}") from error


def _with_usable_evidence(puzzle: Puzzle) -> Puzzle:
    evidence = puzzle.evidence
    if has_readable_tokens(evidence):
        return puzzle
    return replace(puzzle, evidence=replace(evidence, tokens=None, features=None))


def _read_any_format(archive: zipfile.ZipFile) -> Puzzle:
    text = _read(archive, MANIFEST, MANIFEST_BYTES)
    version = msgspec.json.decode(text, type=Versioned).format
    if version > FORMAT:
        raise _Newer
    if version == FORMAT:
        return _read_puzzle(archive, msgspec.json.decode(text, type=Manifest), partial(_load, archive, read_npy))
    old, load = msgspec.json.decode(text, type=format1.Manifest1), partial(_load, archive, format1.read_planes)
    puzzle = _read_puzzle(archive, format1.upgrade_manifest(old), load, list(old.evidence.tables.values()))
    return format1.upgrade_puzzle(puzzle, old, load)


def _read_puzzle(archive: zipfile.ZipFile, manifest: Manifest, load: Load, later: Sequence[StoredArray] = ()) -> Puzzle:
    """`later` are arrays that the caller will load as well, and that count towards the limit."""
    check_manifest(manifest, sum(archive.getinfo(image.member).file_size for image in manifest.images), later)
    photos = tuple(_read_photo(archive, stored) for stored in manifest.photos)
    picture = _read_photo(archive, manifest.picture) if manifest.picture else None
    if picture:
        decode(picture, longest=64)  # so that damage shows now, and not when it is first drawn
    puzzle = Puzzle(
        photos=photos,
        picture=picture,
        hints=manifest.hints.value(),
        pieces=_read_pieces(manifest, photos, load),
        corners=manifest.corners,
        cell_aspect=manifest.cell_aspect,
        evidence=manifest.evidence.value(load),
        board=manifest.board.value(),
        aside={piece.id: ASIDES[piece.aside] for piece in manifest.pieces if piece.aside},
        stages=manifest.stages,
        notes=manifest.notes,
        photo_notes=manifest.photo_notes,
        groups=tuple(group.value(load) for group in manifest.groups),
        unread=tuple(card.value(load) for card in manifest.unread),
        second_shots={piece.id: piece.same_as.value() for piece in manifest.pieces if piece.same_as},
        highest_piece_id=manifest.highest_piece_id,
        highest_group_id=manifest.highest_group_id,
        remedies=tuple(remedy.value() for remedy in manifest.remedies),
        no_spoilers=manifest.no_spoilers,
    )
    check_arrays(puzzle)
    return puzzle


def _read_photo(archive: zipfile.ZipFile, stored: StoredPhoto) -> Photo:
    data = _read(archive, stored.member, MAX_PROJECT_BYTES)
    if not data.startswith((b"\xff\xd8", b"\x89PNG")) or stored_size(data, stored.name) != stored.size:
        raise ValueError(f"{stored.member} is not the stated image")
    return Photo(stored.name, stored.size, data, stored.id, stored.past)


def _read_pieces(manifest: Manifest, photos: tuple[Photo, ...], load: Load) -> tuple[Piece, ...]:
    sides, kinds = load(manifest.sides), load(manifest.kinds)
    in_photo: list[list[int]] = [[] for _ in photos]
    for index, stored in enumerate(manifest.pieces):
        in_photo[stored.photo].append(index)
    pieces: dict[int, Piece] = {}

    def cut_from(photo: Photo, masks: dict[int, Array]) -> None:
        pixels = decode(photo)
        for index, mask in masks.items():
            stored = manifest.pieces[index]
            crop = spill.kept(crops.whole_crop(mask, pixels, stored.origin))
            pieces[index] = stored.value(sides[index], kinds[index], crop)
            crops.remember(pieces[index], photo, mask)

    # Masks are loaded on this thread: numpy parses headers with `ast`, which Python 3.11 cannot run on two at once.
    masks = ({index: load(manifest.pieces[index].crop) for index in indexes} for indexes in in_photo)
    with Spill() as spill, ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as pool:
        list(pool.map(cut_from, photos, masks))
    return tuple(pieces[index] for index in sorted(pieces))


def _load(archive: zipfile.ZipFile, read: Callable[[IO[bytes], StoredArray], Array], stored: StoredArray) -> Array:
    with _open(archive, stored.member) as file:
        return read(file, stored)


def _read(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    size = archive.getinfo(name).file_size
    if size > most_bytes:
        raise ValueError(f"{name} is too large")
    with _open(archive, name) as file:
        return file.read(size)


def _open(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    # Only these two methods are unpacked in bounded steps.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    return archive.open(name)
