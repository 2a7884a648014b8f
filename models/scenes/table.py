"""A table on which things are laid one by one, and the answers that result."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.card import Card
from models.scenes.cards import Finish, coverage, draw_card
from models.scenes.cutouts import Cutout

PROBES = 70  # points of an outline that are tested for room
TRIES = 120  # places that are tried for it
OVERHEAD = np.eye(2)


@dataclass(frozen=True, eq=False)
class TruePiece:
    row: int
    col: int
    outline: Points  # photo pixels, clockwise from the top-left corner in the picture
    corners: Points  # four, or none
    centre: Points
    rotation: float  # degrees to turn it clockwise to fit
    face: Array = field(repr=False)  # the share of each pixel that it covers, in a patch at `origin`
    origin: tuple[int, int]
    layer: int  # its number in `Scene.top`
    face_down: bool


@dataclass(frozen=True, eq=False)
class Scene:
    photo: Pixels
    pieces: list[TruePiece]  # the loose ones
    decoys: list[Points]  # outlines of what is no loose piece: clutter, joined pieces, holes
    joined: list[Points]  # the centre of each joined piece
    top: Array  # (height, width): which layer lies on top, from 1; 0 is the ground
    card: Array  # (height, width): the kind of `Card` there
    slant: Array  # (2, 2): how the camera foreshortens the table, keeping areas

    def in_frame(self, piece: TruePiece) -> float:
        return float(piece.face.sum()) / max(cv2.contourArea(piece.outline.astype(np.float32)), 1)

    def uncovered(self, piece: TruePiece) -> float:
        """Of its part within the frame, the share that nothing lies on."""
        x, y = piece.origin
        height, width = piece.face.shape
        return float((self.top[y : y + height, x : x + width] == piece.layer).sum() / max((piece.face > 0.5).sum(), 1))


class Table:
    def __init__(self, rng: Generator, ground: Array, piece_px: float, slant: Array = OVERHEAD) -> None:
        self.rng = rng
        self.canvas = ground
        self.piece_px = piece_px
        self.slant = slant
        self.size = np.array(ground.shape[1::-1])
        self.pieces: list[TruePiece] = []
        self.decoys: list[Points] = []
        self.joined: list[Points] = []
        self._top = np.zeros(ground.shape[:2], np.int16)
        self._layers = [Card.NONE]

    @property
    def card(self) -> Array:
        return np.array(self._layers, np.uint8)[self._top]

    def scene(self, photo: Pixels) -> Scene:
        return Scene(photo, self.pieces, self.decoys, self.joined, self._top, self.card, self.slant)

    def free_place(self, shape: Points, gap: float = 0, towards: Points | None = None) -> Points | None:
        """Somewhere that an outline about the origin fits, pushed as near as it goes to `towards` if that is given.

        `gap` is the share by which the outline is widened; a negative one lets it overlap others.
        """
        probes = _probes(shape, gap)
        places = self.rng.random((TRIES // 4 if towards is None else TRIES, 2)) * self.size
        free = places[self._fits(places, probes)]
        if not len(free) or towards is None:
            return free[0] if len(free) else None
        for reach in (0.6, 0.2, 0.06):
            best = free[np.square(free - towards).sum(axis=1).argmin()]
            places = best + self.rng.normal(0, reach * self.piece_px, (TRIES // 3, 2))
            free = np.vstack([best, places[self._fits(places, probes)]])
        return free[np.square(free - towards).sum(axis=1).argmin()]

    def has_room(self, shape: Points, place: Points, gap: float) -> bool:
        return bool(self._fits(place[None], _probes(shape, gap))[0])

    def lay(
        self, outlines: list[Points], art: Pixels, pose: Array, finish: Finish, kind: Card, *, on_top: bool = False
    ) -> tuple[Array, tuple[int, int]]:
        """Draw card, or a thing that is `Card.NONE`, whose outlines are in the pixels of `art`."""
        placed = [outline @ pose[:, :2].T + pose[:, 2] for outline in outlines]
        face, (x, y) = draw_card(self.canvas, placed, art, pose, finish, self.piece_px, None if on_top else self._top)
        self._cover(face, (x, y), kind)
        return face, (x, y)

    def keep_clear(self, rows: slice) -> None:
        self._top[rows] = len(self._layers)
        self._layers.append(Card.NONE)

    def lay_piece(self, piece: Cutout, linear: Array, place: Points, finish: Finish, *, on_top: bool = False) -> None:
        """`linear` maps the pixels of its art to the photo's, about its centre."""
        pose = np.column_stack([linear, place - linear @ piece.centre])
        face, origin = self.lay([piece.outline], piece.art, pose, finish, _kind(piece), on_top=on_top)
        self._record(piece, pose, face, origin)

    def mark_piece(self, piece: Cutout, pose: Array) -> None:
        """Note a piece that the ground shows already, if it is in sight."""
        outline = piece.moved(piece.art, pose).outline
        x, y = np.maximum(outline.min(axis=0) - 2, 0).astype(int).tolist()
        right, bottom = np.minimum(outline.max(axis=0) + 3, self.size).astype(int).tolist()
        if right > x and bottom > y:
            face = coverage([outline - (x, y)], (right - x, bottom - y))
            self._cover(face, (x, y), _kind(piece))
            self._record(piece, pose, face, (x, y))

    def _cover(self, face: Array, origin: tuple[int, int], kind: Card) -> None:
        x, y = origin
        self._top[y : y + face.shape[0], x : x + face.shape[1]][face > 0.5] = len(self._layers)
        self._layers.append(kind)

    def _record(self, piece: Cutout, pose: Array, face: Array, origin: tuple[int, int]) -> None:
        laid = piece.moved(piece.art, pose)
        layer = len(self._layers) - 1
        rotation = float(np.degrees(np.arctan2(pose[0, 1] - pose[1, 0], pose[0, 0] + pose[1, 1])) % 360)
        self.pieces.append(
            TruePiece(
                *piece.cell, laid.outline, laid.corners, laid.centre, rotation, face, origin, layer, piece.face_down
            )
        )

    def _fits(self, places: Points, probes: Points) -> Array:
        x, y = (np.add.outer(places[:, axis].astype(np.float32), probes[:, axis]) for axis in (0, 1))
        return cv2.remap(self._top, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE).max(axis=1) == 0


def _kind(piece: Cutout) -> Card:
    return Card.BACK if piece.face_down else Card.LOOSE


def _probes(shape: Points, gap: float) -> Points:
    edge = shape[:: max(1, len(shape) // PROBES)] * (1 + gap)
    return np.vstack([edge, edge[::6] * 0.5]).astype(np.float32)
