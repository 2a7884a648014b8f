"""Real photos for the finding networks to learn from. Their labels are made once, and kept for a person to check."""

import hashlib
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import msgspec
import numpy as np
from PIL import Image, ImageOps

from models.arrays import Pixels
from models.scenes.cutouts import Cutout
from models.scenes.real import RealPhoto
from pipeline.errors import InputError
from pipeline.system.disk import make_folder
from pipeline.system.job import Job
from pipeline.training.teachers import Teachers

SHEET_COLUMNS = 6
THUMBNAIL_PX = 320
WHOLE, PARTLY = (0, 255, 0), (255, 0, 255)  # the colour of the outlines, by whether any card is left without one


class _Piece(msgspec.Struct):
    outline: list[tuple[float, float]]
    corners: list[tuple[float, float]]
    face_down: bool


class _Labels(msgspec.Struct):
    pieces: list[_Piece]
    is_whole: bool


def labelled_photos(photos: Sequence[Pixels], folder: Path) -> list[RealPhoto]:
    """Those with a piece in them. `folder` gets labels for each photo that has none yet, and contact sheets."""
    make_folder(folder)
    teachers = cache(lambda: Teachers(Job()))
    labelled = dict[str, RealPhoto]()
    for number, pixels in enumerate(photos, 1):
        path = folder / f"{hashlib.sha256(pixels.tobytes()).hexdigest()[:8]}.json"
        if not path.exists():
            print(f"labelling photo {number} of {len(photos)}", file=sys.stderr, flush=True)
            path.write_bytes(msgspec.json.encode(_labels_of(teachers().label(pixels))))
        labelled[path.stem] = _read(path, pixels)
    _write_sheets(labelled, folder)
    if not (useful := [photo for photo in labelled.values() if photo.pieces]):
        raise InputError(f"No piece was found in the real photos. See the contact sheets in {folder}.")
    return useful


def _labels_of(photo: RealPhoto) -> _Labels:
    pieces = [_Piece(p.outline.round(2).tolist(), p.corners.round(2).tolist(), p.face_down) for p in photo.pieces]
    return _Labels(pieces, photo.is_whole)


def _read(path: Path, pixels: Pixels) -> RealPhoto:
    try:
        labels = msgspec.json.decode(path.read_bytes(), type=_Labels)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} does not hold labels ({error}). Delete it to have them made again.") from error
    pieces = [Cutout(pixels, np.array(p.outline), np.reshape(p.corners, (-1, 2)), p.face_down) for p in labels.pieces]
    return RealPhoto(pixels, pieces, labels.is_whole)


def _write_sheets(labelled: dict[str, RealPhoto], folder: Path) -> None:
    thumbnails = [_thumbnail(name, photo) for name, photo in labelled.items()]
    for number, first in enumerate(range(0, len(thumbnails), SHEET_COLUMNS**2), 1):
        sheet = Image.new("RGB", (SHEET_COLUMNS * THUMBNAIL_PX,) * 2)
        for place, thumbnail in enumerate(thumbnails[first:][: SHEET_COLUMNS**2]):
            row, column = divmod(place, SHEET_COLUMNS)
            sheet.paste(thumbnail, (column * THUMBNAIL_PX, row * THUMBNAIL_PX))
        sheet.save(folder / f"sheet-{number:02}.jpg")


def _thumbnail(name: str, photo: RealPhoto) -> Image.Image:
    marked = photo.pixels.copy()
    scale = max(photo.pixels.shape) / THUMBNAIL_PX
    outlines = [piece.outline.astype(np.int32) for piece in photo.pieces]
    cv2.polylines(marked, outlines, True, WHOLE if photo.is_whole else PARTLY, round(1.5 * scale) + 1)
    cv2.putText(marked, name, (0, int(16 * scale)), cv2.FONT_HERSHEY_SIMPLEX, scale / 2, PARTLY, round(scale) + 1)
    return ImageOps.contain(Image.fromarray(marked), (THUMBNAIL_PX, THUMBNAIL_PX))
