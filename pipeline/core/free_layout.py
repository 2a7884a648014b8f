"""The layout of a puzzle that has no rows and columns, or none that are known yet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from models.arrays import Array, Points
from pipeline.board import Cell, Grid, Place
from pipeline.core.free_cover import CoverMap
from pipeline.core.free_cut import InPicture
from pipeline.core.layout import Area, Hole, Layout, Placement, Pose, bounding
from pipeline.piece import Piece

GAP = 1.0  # board units between the main board and the islands
MAP_PX = 24  # to a unit
FINE_MAP_PX = 160  # for the shape of one hole
FRAMED_SHARE = 0.75  # of the edge that pieces must line, to show that it is the edge
WIDE_HOLE = 4  # pieces, from which a hole has no shape worth showing


@dataclass(frozen=True, eq=False)
class FreeLayout(Layout[Place]):
    """Islands lie to the right of the main board. Joined work is seen only in its photo."""

    has_cells = False

    pieces: Mapping[int, Piece] = field(default_factory=dict)
    levels: Mapping[int, Array] = field(default_factory=dict)  # as in `FreeCut`, by id
    picture: InPicture | None = None

    # The pieces

    @property
    def sites(self) -> Mapping[int, Place]:
        return self.board.places

    def centre(self, piece: Piece) -> tuple[float, float]:
        centroid, _ = piece.face
        return centroid.real, centroid.imag

    def level(self, piece: Piece) -> Array:
        """(2, 2), from its photo to board units. One that no solve has measured is taken to be of the usual size."""
        is_measured = self.pieces.get(piece.id) is piece and piece.id in self.levels
        return self.levels[piece.id] if is_measured else np.eye(2) / math.sqrt(piece.face[1])

    def pose(self, piece: Piece, site: Place) -> Pose:
        left, top = self.offset(site.island)
        return Pose(site.x + left, site.y + top, site.rotation, 1.0)

    def affine(self, piece: Piece, site: Place) -> Array:
        left, top = self.offset(site.island)
        return place_affine(piece, self.level(piece), site._replace(x=site.x + left, y=site.y + top))

    def placement(self, piece: Piece) -> Placement | None:
        if (place := self.board.places.get(piece.id)) is None:
            return None
        return Placement(self.pose(piece, place), self.board.confidence.get(piece.id, 0), place.island)

    def outline(self, piece: Piece, place: Place) -> Points:
        """Within its island."""
        pose = place_affine(piece, self.level(piece), place)
        return piece.outline[::2] @ pose[:, :2].T + pose[:, 2]

    @cached_property
    def outlines(self) -> dict[int, Points]:
        """Of the placed pieces, each where its island is shown."""
        return {i: ring + self.offset(self.board.places[i].island) for i, ring in self._own_outlines.items()}

    def occupant(self, site: Place) -> int | None:
        left, top = self.offset(site.island)
        return self._cover.piece_at(site.x + left, site.y + top)

    def neighbours(self, piece_id: int) -> list[int]:
        return self._cover.neighbours.get(piece_id, [])

    def covered_sides(self, piece_id: int) -> int:
        return len(self.board.laid.intersection(self.neighbours(piece_id)))

    def frame_sides(self, piece_id: int) -> list[int]:
        return [] if self.board.places[piece_id].island else self._cover.frame_sides.get(piece_id, [])

    # The edge and the holes

    @cached_property
    def edge(self) -> Points:
        """A ring round the puzzle. Without a picture it is drawn tight round the main board's pieces."""
        if self.picture:
            return np.column_stack([self.picture.edge.real, self.picture.edge.imag])
        rings = self._rings_by_island.get(0)
        return cv2.convexHull(np.vstack(rings).astype(np.float32))[:, 0] if rings else np.zeros((0, 2))

    @property
    def has_known_edge(self) -> bool:
        return self.picture is not None or (len(self.edge) > 0 and self._cover.lined_share >= FRAMED_SHARE)

    @cached_property
    def holes(self) -> Sequence[Hole]:
        return self._cover.holes(self._piece_area, enclosed=not self.has_known_edge)

    def hole_at(self, x: float, y: float) -> Hole | None:
        """Of a hole for several pieces, it is this point that is meant."""
        hole = self._cover.hole_at(x, y, self._piece_area)
        if hole is None or hole not in self.holes:
            return None
        if hole.pieces >= WIDE_HOLE:
            return Hole.about(x, y, hole.pieces)
        return hole if hole.pieces == 1 else replace(hole, x=x, y=y)

    def traced(self, hole: Hole) -> Points:
        """Its outline, finely enough to cut by."""
        if hole.pieces >= WIDE_HOLE:
            return Hole.about(hole.x, hole.y).outline
        cover = CoverMap(self.outlines, self.edge, _around(hole.outline), FINE_MAP_PX)
        return (cover.hole_at(hole.x, hole.y, self._piece_area) or hole).outline

    # The main board, and what lies beside it

    @cached_property
    def frame(self) -> Area:
        return (0, 0, *self.picture.size) if self.picture else self._own_areas.get(0, (0, 0, 0, 0))

    @cached_property
    def islands(self) -> Mapping[int, Area]:
        return {island: _shifted(area, self.offset(island)) for island, area in self._own_areas.items() if island}

    def offset(self, island: int) -> tuple[float, float]:
        return self._offsets.get(island, (0.0, 0.0))

    def site_area(self, site: Place) -> Area:
        return _shifted((site.x - 0.5, site.y - 0.5, site.x + 0.5, site.y + 0.5), self.offset(site.island))

    # The ruling

    @property
    def ruling(self) -> Grid:
        return _ruling(self.frame)

    def area(self, top_left: Cell, rows: int = 1, cols: int = 1) -> Area:
        row, col = top_left
        width, height = _square(self.frame)
        return _shifted((col * width, row * height, (col + cols) * width, (row + rows) * height), self.frame[:2])

    def cell_at(self, x: float, y: float) -> Cell:
        return _cell_in(self.frame, x, y)

    def cell_of(self, site: Place) -> Cell:
        left, top = self.offset(site.island)
        return self.cell_at(site.x + left, site.y + top) if site.island else _nearest_cell(self.frame, site)

    def shown_cell_of(self, site: Place) -> Cell:
        area = self._own_areas.get(site.island, self.frame) if site.island else self.frame
        return _ruling(area).cell_turned(_nearest_cell(area, site), self.board.turn)

    @cached_property
    def _cover(self) -> CoverMap:
        return CoverMap(self.outlines, self.edge, bounding([self.extent, _around(self.edge)]), MAP_PX)

    @cached_property
    def _piece_area(self) -> float:
        areas = [cv2.contourArea(ring.astype(np.float32)) for ring in self._own_outlines.values()]
        return float(np.mean([1.0, *areas]))

    @cached_property
    def _own_outlines(self) -> dict[int, Points]:
        return {i: self.outline(self.pieces[i], place) for i, place in self.board.places.items()}

    @cached_property
    def _rings_by_island(self) -> dict[int, list[Points]]:
        rings: dict[int, list[Points]] = {}
        for piece_id, place in self.board.places.items():
            rings.setdefault(place.island, []).append(self._own_outlines[piece_id])
        return rings

    @cached_property
    def _own_areas(self) -> dict[int, Area]:
        return {island: _around(np.vstack(rings)) for island, rings in sorted(self._rings_by_island.items())}

    @cached_property
    def _offsets(self) -> dict[int, tuple[float, float]]:
        """Each island lies where the person parked it if there is room, or else in columns to the right."""
        offsets = {0: (0.0, 0.0)}
        taken = [self.frame]
        for piece_id, (row, col) in self.board.parked.items():
            place = self.board.places.get(piece_id)
            if place and place.island not in offsets:
                area = _shifted(self._own_areas[place.island], (col - place.x, row - place.y))
                if not any(_are_close(area, other) for other in taken):
                    offsets[place.island] = col - place.x, row - place.y
                    taken.append(area)
        waiting = {island: area for island, area in self._own_areas.items() if island not in offsets}
        _, first_top, right, bottom = bounding(taken)
        room = sum((area[2] - area[0] + GAP) * (area[3] - area[1] + GAP) for area in waiting.values())
        bottom = max(bottom, first_top + math.sqrt(room))
        left = right + GAP
        top = first_top
        for island, area in waiting.items():
            if top > first_top and top + area[3] - area[1] > bottom:
                left = right + GAP
                top = first_top
            offsets[island] = left - area[0], top - area[1]
            right = max(right, left + area[2] - area[0])
            top += area[3] - area[1] + GAP
        return offsets


def place_affine(piece: Piece, level: Array, place: Place) -> Array:
    """(2, 3), from the piece's photo to the units of its island."""
    spin = place.spin
    centroid, _ = piece.face
    linear = np.array([[spin.real, -spin.imag], [spin.imag, spin.real]]) @ level
    return np.column_stack([linear, (place.x, place.y) - linear @ (centroid.real, centroid.imag)])


def _around(points: Points) -> Area:
    left, top, right, bottom = np.append(points.min(axis=0), points.max(axis=0)).tolist() if len(points) else (0,) * 4
    return left, top, right, bottom


def _shifted(area: Area, by: tuple[float, float]) -> Area:
    return area[0] + by[0], area[1] + by[1], area[2] + by[0], area[3] + by[1]


def _are_close(a: Area, b: Area) -> bool:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) < GAP / 4


def _ruling(area: Area) -> Grid:
    left, top, right, bottom = area
    return Grid(max(1, round(bottom - top)), max(1, round(right - left))) if right > left else Grid(0, 0)


def _square(area: Area) -> tuple[float, float]:
    left, top, right, bottom = area
    rows, cols = _ruling(area)
    return ((right - left) / cols, (bottom - top) / rows) if rows else (1.0, 1.0)


def _cell_in(area: Area, x: float, y: float) -> Cell:
    width, height = _square(area)
    return math.floor((y - area[1]) / height), math.floor((x - area[0]) / width)


def _nearest_cell(area: Area, place: Place) -> Cell:
    row, col = _cell_in(area, place.x, place.y)
    rows, cols = _ruling(area)
    return max(min(row, rows - 1), 0), max(min(col, cols - 1), 0)
