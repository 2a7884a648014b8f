"""Which image is the box picture, and whether the one that was given is this puzzle's."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array
from pipeline.core.table import Photo, Table
from pipeline.finding.photos import count_loose_pieces
from pipeline.geometry.warps import SQUARE
from pipeline.hints import Corners, Hints
from pipeline.identity.settings import IDENTITY
from pipeline.images import decode
from pipeline.matching.belonging import are_plain, is_in_picture
from pipeline.matching.built.overlooked import overlays_of
from pipeline.matching.frame import Frame, Registration
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.notes import Kind, Note
from pipeline.system.job import Job

THUMBNAIL_PX = 48


class Lid(NamedTuple):
    photo: int  # an index
    frame: Frame  # where the picture lies in it

    def covers(self, point: tuple[float, float], photo: Photo) -> bool:
        place = self.frame.in_units(np.divide(point, photo.size))
        return bool(((place > 0) & (place < self.frame.size)).all())


def lid_among(table: Table, hints: Hints, passed_over: set[str | None], job: Job) -> Lid | None:
    """A photo with few pieces of its own or none, in which those of the others are found."""
    tried = [i for i, photo in enumerate(table.photos) if photo.id not in passed_over and _may_be_lid(table, i)]
    for index in tried[: IDENTITY.most_lids_tried]:
        if pieces := [piece for piece in table.pieces if piece.photo != index]:
            queries = Queries.of(pieces, Patches.of(pieces, job))
            picture = Picture.of(table.photos[index])
            where = register(queries, picture, replace(hints, corners=None), None, None, job)
            if where.obvious or (where.recognised and is_in_picture(queries, picture, where, job)):
                return Lid(index, where.frame)
    return None


def picture_among(table: Table, picture: Photo) -> list[Lid]:
    """The photos that are the very file of the picture, and show no table."""
    same = [index for index, photo in enumerate(table.photos) if photo.data == picture.data]
    return [Lid(index, Frame(SQUARE, (1, 1))) for index in same if _may_be_lid(table, index)]


def copies_of(picture: Photo, corners: Corners | None, table: Table) -> list[int]:
    """The photos that are the picture again, unless pieces lie round the `corners` of the lid in it."""

    def pieces_beside(index: int) -> int:
        scale = picture.size[0] / table.photos[index].size[0]
        return sum(_is_beside(np.multiply(piece.center, scale), corners) for piece in table.pieces_in(index))

    return [
        i
        for i, photo in enumerate(table.photos)
        if _is_copy(photo, picture) and pieces_beside(i) <= IDENTITY.false_pieces
    ]


def own_photo_noted(table: Table, picture: Photo, hints: Hints) -> tuple[Note, ...]:
    """If the picture is a photo of these very pieces. With corners, the lid may well lie among them."""
    same = [index for index, photo in enumerate(table.photos) if photo.data == picture.data]
    if hints.corners or sum(piece.photo in same for piece in table.pieces) <= IDENTITY.false_pieces:
        return ()
    return (Note(Kind.OWN_PHOTO, {"picture": picture.name}, hints=hints, picture="drop"),)


def swap_noted(table: Table, picture: Photo | None, hints: Hints, job: Job) -> tuple[Note, ...]:
    """If the picture shows more loose pieces than the photos do."""
    if picture is None or count_loose_pieces(picture, job) <= max(len(table.pieces), IDENTITY.false_pieces):
        return ()
    return (Note(Kind.SWAPPED, {"picture": picture.name}, hints=replace(hints, corners=None), picture="swap"),)


def wrong_picture_noted(
    table: Table, queries: Queries, photo: Photo, where: Registration, hints: Hints, job: Job
) -> tuple[Note, ...]:
    """If neither the loose pieces nor any built work are in it."""
    picture = Picture.of(photo)
    # Corners from the person say that this is the picture, and are believed of pieces too plain to deny it.
    if where.obvious or ((where.recognised or hints.corners) and is_in_picture(queries, picture, where, job)):
        return ()
    if hints.cell_count and any(overlays_of(table, photo, job)):
        return ()
    kind = Kind.TOO_PLAIN if are_plain(queries.patches) else Kind.OTHER_PICTURE
    return swap_noted(table, photo, hints, job) or (Note(kind, hints=replace(hints, corners=None), picture="drop"),)


def _may_be_lid(table: Table, index: int) -> bool:
    photo = table.photos[index]
    pieces = table.pieces_in(index)
    are_few = len(pieces) <= max(IDENTITY.false_pieces, IDENTITY.share_beside_lid * len(table.pieces))
    are_small = sum(piece.size**2 for piece in pieces) < IDENTITY.area_beside_lid * np.prod(photo.size)
    return bool(not photo.past and are_few and are_small)


def _is_copy(photo: Photo, picture: Photo) -> bool:
    """It may have been shrunk on its way from a phone, and the picture may have been flipped since."""
    if abs(photo.size[0] * picture.size[1] / (photo.size[1] * picture.size[0]) - 1) > IDENTITY.copy_aspect_slack:
        return False
    seen = _thumbnail(photo)
    known = _thumbnail(picture)
    return any(np.abs(seen - each).max() <= IDENTITY.copy_colour_slack for each in (known, known[:, ::-1]))


def _thumbnail(photo: Photo) -> Array:
    pixels = decode(photo, longest=8 * THUMBNAIL_PX)
    return cv2.resize(pixels, (THUMBNAIL_PX, THUMBNAIL_PX), interpolation=cv2.INTER_AREA).astype(int)


def _is_beside(point: Array, corners: Corners | None) -> bool:
    return corners is None or cv2.pointPolygonTest(np.array(corners, np.float32), point.tolist(), False) < 0
