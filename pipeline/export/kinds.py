"""Telling Jigsight's own earlier output, which may be written over, from every other file."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
from PIL import Image

from pipeline.errors import InputError
from pipeline.system.disk import has_contents, open_input

MARK = "Jigsight"  # the comment in every image that it writes
GUIDE_TITLE = "Puzzle guide"
REPLACEMENTS_TITLE = "Replacement pieces"
MOST_RESULT_BYTES = 100_000_000
PDF_TAIL_BYTES = 1_000_000  # only the index of objects follows the title


class Kind(NamedTuple):
    name: str
    is_own: Callable[[BinaryIO], bool]


class _Result(msgspec.Struct):
    """What every result file has had, from `solve` and `detect` alike."""

    photos: list[str]
    stages: list[str]
    pieces: msgspec.Raw


def check_own(path: Path, kind: Kind, remedy: str = "Choose another name.") -> None:
    """Refuse an output that would replace anything but an empty file, or Jigsight's own of the same kind."""
    if has_contents(path):
        with open_input(path) as file:
            if not kind.is_own(file):
                raise InputError(f"{path} would be lost: it is not marked as {kind.name} from Jigsight. {remedy}")


def _is_result(file: BinaryIO) -> bool:
    if os.fstat(file.fileno()).st_size > MOST_RESULT_BYTES:
        return False
    try:
        msgspec.json.decode(file.read(), type=_Result)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return False
    return True


def _is_marked_image(file: BinaryIO) -> bool:
    try:
        with Image.open(file, formats=("PNG", "JPEG")) as image:
            return image.info.get("comment") in (MARK, MARK.encode())
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _is_titled_pdf(file: BinaryIO) -> bool:
    """Any other may be a scan of the pieces."""
    is_pdf = file.read(4) == b"%PDF"
    file.seek(max(0, file.seek(0, os.SEEK_END) - PDF_TAIL_BYTES))
    tail = file.read()
    return is_pdf and any(f"/Title ({title})".encode() in tail for title in (GUIDE_TITLE, REPLACEMENTS_TITLE))


RESULT = Kind("a result file", _is_result)
IMAGE = Kind("an image", _is_marked_image)
PDF = Kind("a PDF", _is_titled_pdf)
