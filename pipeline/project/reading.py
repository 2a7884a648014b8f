"""Opening. A project may come from anyone: nothing is extracted, and sizes are checked before memory is spent."""

import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tokenize import TokenError
from typing import IO

import msgspec

from models.arrays import Array
from pipeline.core.limits import MAX_IMAGE_BYTES
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.images import decode
from pipeline.piece import Piece
from pipeline.project import crops, format1, format2
from pipeline.project.arrays import Load, StoredArray, read_npy
from pipeline.project.rules import (
    TooLarge,
    check_arrays,
    check_image,
    check_manifest,
    check_manifest_size,
    has_readable_tokens,
)
from pipeline.project.stored import ASIDES, FORMAT, MANIFEST, Manifest, StoredPhoto, Versioned
from pipeline.puzzle import Puzzle, Step
from pipeline.system.disk import open_input
from pipeline.system.spill import Spill
from pipeline.system.threads import usable_cores

MOST_THREADS = 3  # each holds one decoded photo
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, OverflowError, RuntimeError)
BAD_CONTENTS = (ValueError, TypeError, SyntaxError, TokenError, msgspec.MsgspecError, InputError)


class _Newer(Exception):
    """Written in a later format."""


class _Source:
    """An open project. Its two states share their unchanged photos, and one budget of memory for crops."""

    def __init__(self, archive: zipfile.ZipFile, spill: Spill) -> None:
        self.archive = archive
        self.spill = spill
        self.image = cache(partial(_read, archive, most_bytes=MAX_IMAGE_BYTES))


def open_project(path: Path, *, with_step: bool = True) -> Puzzle:
    """Without its step, it opens sooner and cannot be undone, which suits a reader that will not save it."""
    with open_input(path) as file:
        is_zip = file.read(2) == b"PK"
        try:
            with zipfile.ZipFile(file) as archive, Spill() as spill:
                return _read_any_format(_Source(archive, spill), with_step)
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


def _read_any_format(source: _Source, with_step: bool) -> Puzzle:
    text = _read_text(source.archive, MANIFEST)
    version = msgspec.json.decode(text, type=Versioned).format
    if version > FORMAT:
        raise _Newer
    if version < 2:
        return _read_format1(source, msgspec.json.decode(text, type=format1.Manifest1))
    manifest = _manifest(text)
    puzzle = _read_state(source, manifest)
    if not (with_step and (step := manifest.step)):
        return puzzle
    other = _manifest(_read_text(source.archive, step.member))
    return replace(puzzle, step=Step(step.name, _read_state(source, other), step.is_undone))


def _manifest(text: bytes) -> Manifest:
    manifest = msgspec.json.decode(text, type=Manifest)
    if manifest.format == 2:
        manifest.advice = format2.upgrade_notes(msgspec.json.decode(text, type=format2.Sentences), manifest.photos)
    return manifest


def _read_state(source: _Source, manifest: Manifest) -> Puzzle:
    return _with_usable_evidence(_read_puzzle(source, manifest, partial(_load, source.archive, read_npy)))


def _read_format1(source: _Source, old: format1.Manifest1) -> Puzzle:
    load = partial(_load, source.archive, format1.read_planes)
    puzzle = _read_puzzle(source, format1.upgrade_manifest(old), load, list(old.evidence.tables.values()))
    return _with_usable_evidence(format1.upgrade_puzzle(puzzle, old, load))


def _read_puzzle(source: _Source, manifest: Manifest, load: Load, later: Sequence[StoredArray] = ()) -> Puzzle:
    """`later` are arrays that the caller will load as well, and that count towards the limit."""
    check_manifest(manifest, sum(source.archive.getinfo(image.member).file_size for image in manifest.images), later)
    photos = tuple(_read_photo(source, stored) for stored in manifest.photos)
    picture = _read_photo(source, manifest.picture) if manifest.picture else None
    if picture:
        decode(picture, longest=64)  # so that damage shows now, and not when it is first drawn
    puzzle = Puzzle(
        photos=photos,
        picture=picture,
        hints=manifest.hints.value(),
        pieces=_read_pieces(manifest, photos, load, source.spill),
        corners=manifest.corners,
        cell_aspect=manifest.cell_aspect,
        evidence=manifest.evidence.value(load),
        board=manifest.board.value(),
        aside={piece.id: ASIDES[piece.aside] for piece in manifest.pieces if piece.aside},
        stages=manifest.stages,
        advice=tuple(note.value() for note in manifest.advice),
        groups=tuple(group.value(load) for group in manifest.groups),
        unread=tuple(card.value(load) for card in manifest.unread),
        second_shots={piece.id: piece.same_as.value() for piece in manifest.pieces if piece.same_as},
        highest_piece_id=manifest.highest_piece_id,
        highest_group_id=manifest.highest_group_id,
        no_spoilers=manifest.no_spoilers,
        edited=manifest.edited,
    )
    check_arrays(puzzle)
    return puzzle


def _read_photo(source: _Source, stored: StoredPhoto) -> Photo:
    data = source.image(stored.member)
    check_image(stored, data)
    return Photo(stored.name, stored.size, data, stored.id, stored.past)


def _read_pieces(manifest: Manifest, photos: tuple[Photo, ...], load: Load, spill: Spill) -> tuple[Piece, ...]:
    sides = load(manifest.sides)
    kinds = load(manifest.kinds)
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
    with ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as pool:
        running = deque[Future[None]]()
        for photo, indexes in zip(photos, in_photo, strict=True):
            running.append(pool.submit(cut_from, photo, {i: load(manifest.pieces[i].crop) for i in indexes}))
            if len(running) > MOST_THREADS:  # or the masks of all the photos would wait in memory
                running.popleft().result()
        for each in running:
            each.result()
    return tuple(pieces[index] for index in sorted(pieces))


def _load(archive: zipfile.ZipFile, read: Callable[[IO[bytes], StoredArray], Array], stored: StoredArray) -> Array:
    with _open(archive, stored.member) as file:
        return read(file, stored)


def _read_text(archive: zipfile.ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    check_manifest_size(size)
    return _read(archive, name, size)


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
