"""Which image is the box picture, and whether the one that was given is this puzzle's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.board import SURE
from pipeline.core.table import Photo, Table
from pipeline.finding.photos import count_loose_pieces
from pipeline.geometry.warps import SQUARE
from pipeline.hints import Corners, Hints
from pipeline.identity.settings import IDENTITY
from pipeline.images import decode
from pipeline.matching.belonging import belonging_of, probes_of
from pipeline.matching.built.members import read_members
from pipeline.matching.built.overlooked import overlays_of
from pipeline.matching.frame import Frame
from pipeline.matching.grid.registration import register
from pipeline.matching.mistakes import can_deny, not_found_noted
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.system.job import Job

THUMBNAIL_PX = 48


class Lid(NamedTuple):
    photo: int  # an index
    frame: Frame  # where the picture lies in it
    chance: float = 1.0  # that it is the lid

    @staticmethod
    def whole(photo: int) -> "Lid":
        return Lid(photo, Frame(SQUARE, (1, 1)))

    def covers(self, point: tuple[float, float], photo: Photo) -> bool:
        place = self.frame.in_units(np.divide(point, photo.size))
        return bool(((place > 0) & (place < self.frame.size)).all())


def lid_among(table: Table, hints: Hints, passed_over: set[str | None], job: Job) -> Lid | None:
    """The likeliest of the photos with few pieces of their own, if those of the others may be in it."""
    tried = [i for i, photo in enumerate(table.photos) if photo.id not in passed_over and _may_be_lid(table, i)]
    tried.sort(key=lambda index: sum(group.count for group in table.groups_in(table.photos[index])))
    lids = []
    for index in tried[: IDENTITY.most_lids_tried]:
        if pieces := [piece for piece in table.pieces if piece.photo != index]:
            lids.append(_as_lid(table, index, pieces, replace(hints, corners=None), job))
            if lids[-1].chance >= SURE:
                break
    best = max(lids, key=lambda lid: lid.chance, default=None)
    return best if best and best.chance >= IDENTITY.lid_worth_asking else None


def _as_lid(table: Table, index: int, pieces: Sequence[Piece], hints: Hints, job: Job) -> Lid:
    """Built work helps to find the scale. Only loose pieces decide, since a second photo of that work shows it too."""
    photo = table.photos[index]
    picture = Picture.of(photo)
    loose = Queries.of(pieces, Patches.of(pieces, job))
    elsewhere = replace(table, groups=tuple(group for group in table.groups if group.photo_id != photo.id))
    members = read_members(elsewhere, job)
    where = register(Queries.of(pieces, loose.patches, members), picture, hints, None, None, job)
    # What was read in the heap in an open box is not worth keeping.
    lid = Lid.whole(index) if _shows_open_box(table, index) else Lid(index, where.frame)
    if where.obvious and not members:
        return lid
    if where.recognised:
        against = belonging_of(loose, probes_of(loose), picture, where, job).other_picture
        # Nobody has said that this is the picture, so it starts from even odds.
        return lid._replace(chance=float(expit(MATCHING.other_picture_odds - against)))
    is_denied = can_deny(loose.patches) or table.groups_in(photo) or table.pieces_in(index)
    return lid._replace(chance=0.0 if is_denied else 0.5)


def picture_among(table: Table, picture: Photo) -> list[Lid]:
    """The photos that are the very file of the picture, and show no table."""
    same = [index for index, photo in enumerate(table.photos) if photo.data == picture.data]
    return [Lid.whole(index) for index in same if _may_be_lid(table, index)]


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
    same = [i for i, photo in enumerate(table.photos) if photo.data == picture.data and not _may_be_lid(table, i)]
    if hints.corners or sum(piece.photo in same for piece in table.pieces) <= IDENTITY.false_pieces:
        return ()
    return (Note(Kind.OWN_PHOTO, {"picture": picture.name}, hints=hints, picture="drop"),)


def swap_noted(table: Table, picture: Photo | None, hints: Hints, job: Job) -> tuple[Note, ...]:
    """If the picture shows more loose pieces than the photos do."""
    if picture is None or count_loose_pieces(picture, job) <= max(len(table.pieces), IDENTITY.false_pieces):
        return ()
    return (Note(Kind.SWAPPED, {"picture": picture.name}, hints=replace(hints, corners=None), picture="swap"),)


def wrong_picture_noted(
    table: Table, queries: Queries, photo: Photo, chance: float, hints: Hints, job: Job
) -> tuple[Note, ...]:
    """If neither the loose pieces nor any built work are in it. `chance` is that it is the pieces' picture."""
    if chance > 0.5 or (hints.cell_count and any(overlays_of(table, photo, job))):
        return ()
    return swap_noted(table, photo, hints, job) or (not_found_noted(queries.patches, hints),)


def _may_be_lid(table: Table, index: int) -> bool:
    photo = table.photos[index]
    pieces = table.pieces_in(index)
    are_few = len(pieces) <= max(IDENTITY.false_pieces, IDENTITY.share_beside_lid * len(table.pieces))
    are_small = sum(piece.size**2 for piece in pieces) < IDENTITY.area_beside_lid * np.prod(photo.size)
    return bool(not photo.past and are_few and (are_small or _shows_open_box(table, index)))


def _shows_open_box(table: Table, index: int) -> bool:
    """A heap, and the few pieces that were read on top of it. One unread piece among dozens is no heap."""
    pieces = table.pieces_in(index)
    if len(pieces) <= IDENTITY.false_pieces:
        return False
    cards = (card for card in table.unread if card.photo_id == table.photos[index].id)
    unread = sum(cv2.contourArea(card.outlines[0].astype(np.float32)) for card in cards)
    return bool(unread > IDENTITY.heap_share * sum(piece.size**2 for piece in pieces))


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
