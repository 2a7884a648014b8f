"""Sets to sort the pieces into: by their zone of the picture, or with no picture by edge, shape or colour."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from string import ascii_uppercase
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array
from pipeline.board import Cell, Grid
from pipeline.piece import FLAT, TAB, Piece
from pipeline.puzzle import Puzzle

COLOUR_SETS = 6  # at most
COLOUR_ROUNDS = 12  # of k-means
COLOUR_SAMPLES = 16  # pixels along a crop
LIGHTNESS_WEIGHT = 0.4  # beside hue, which glare and shadow change less
DIMMEST_GROUND = 30  # of 255, added so that a black table's noise does not count as light
GREY_SATURATION = 0.12  # of 1
DARK_VALUE = 0.3  # of 1
LIGHT_VALUE = 0.72  # of 1
HUES = {15: "red", 45: "brown", 70: "yellow", 170: "green", 255: "blue", 335: "purple", 361: "red"}  # up to, in degrees
EDGE_NAMES = ("Corners", "Edges", "Inner")
SHAPE_NAMES = ("Edges", "No tab", "1 tab", "2 tabs, side by side", "2 tabs, opposite", "3 tabs", "4 tabs")
ROW_NAMES = {1: ("",), 2: ("top", "bottom"), 3: ("top", "middle", "bottom")}  # by the zones down the picture
COLUMN_NAMES = {1: ("",), 2: ("left", "right"), 3: ("left", "centre", "right")}


class SortBy(StrEnum):
    ZONE = "zone"
    EDGE = "edge"
    SHAPE = "shape"
    COLOUR = "colour"


class Part(NamedTuple):
    """A rectangle of the main board's ruling."""

    top_left: Cell
    rows: int
    cols: int

    @classmethod
    def between(cls, first: Cell, last: Cell, grid: Grid) -> "Part | None":
        """From two opposite corners, cut to the board."""
        top, left = np.maximum(np.minimum(first, last), 0).tolist()
        bottom, right = np.minimum(np.maximum(first, last) + 1, grid).tolist()
        return cls((top, left), bottom - top, right - left) if top < bottom and left < right else None

    @classmethod
    def around(cls, cell: Cell, grid: Grid) -> "Part":
        """The zone that holds a cell."""
        return cls((0, 0), *grid).narrowed(cell)

    def split(self) -> list["Part"]:
        """In ninths, or in quarters if it is small. A very small one stays whole."""
        rows = _spans(self.top_left[0], self.rows)
        cols = _spans(self.top_left[1], self.cols)
        return [Part((down.start, across.start), len(down), len(across)) for down in rows for across in cols]

    def narrowed(self, cell: Cell) -> "Part":
        return next((part for part in self.split() if part.holds(*cell)), self)

    def holds(self, row: int, col: int) -> bool:
        return 0 <= row - self.top_left[0] < self.rows and 0 <= col - self.top_left[1] < self.cols


class PieceSet(NamedTuple):
    letter: str
    name: str
    ids: frozenset[int]  # laid ones too, so that the letters stay as the work goes on
    part: Part | None = None  # of a zone


def ground_colour(piece: Piece) -> Array:
    """RGB of the table round it, from the corners of its crop."""
    return np.median(piece.crop[[0, 0, -1, -1], [0, -1, 0, -1], :3], axis=0)


def can_sort(puzzle: Puzzle, by: SortBy) -> bool:
    """A free cut's pieces have no four sides to tell by, so there only its board shows which lie on the edge."""
    if by is SortBy.ZONE:
        return puzzle.layout.ruling.rows > 0
    return not puzzle.is_free_cut or by is SortBy.COLOUR or (by is SortBy.EDGE and bool(puzzle.board.placed))


def sets_of(puzzle: Puzzle, by: SortBy) -> list[PieceSet]:
    if by is SortBy.ZONE:
        return _zones(puzzle)
    pieces = [piece for piece in puzzle.in_play if not puzzle.same_as(piece.id)]
    if by is SortBy.COLOUR:
        named = _by_colour(pieces)
    elif puzzle.is_free_cut:
        named = _by_frame(puzzle, pieces) if by is SortBy.EDGE else []
    else:
        named = _by_rule(pieces, EDGE_NAMES, _edge) if by is SortBy.EDGE else _by_rule(pieces, SHAPE_NAMES, _shape)
    filled = [(name, ids) for name, ids in named if ids]
    return [
        PieceSet(letter, name, frozenset(ids)) for letter, (name, ids) in zip(ascii_uppercase, filled, strict=False)
    ]


def _spans(start: int, length: int) -> list[range]:
    count = 3 if length >= 6 else 2 if length >= 4 else 1
    return [range(start + length * n // count, start + length * (n + 1) // count) for n in range(count)]


def _zones(puzzle: Puzzle) -> list[PieceSet]:
    """In reading order, as the board is turned."""
    layout = puzzle.layout
    if not layout.ruling.cell_count:
        return []
    parts = sorted(Part((0, 0), *layout.ruling).split(), key=lambda part: layout.shown_cell(part.top_left))
    down, across = (len(_spans(0, length)) for length in layout.shown_grid)
    names = [f"{row} {col}".strip().capitalize() or "All" for row in ROW_NAMES[down] for col in COLUMN_NAMES[across]]
    cells = {i: layout.cell_of(site) for i, site in layout.sites.items() if not site.island}
    return [
        PieceSet(letter, name, frozenset(i for i, cell in cells.items() if part.holds(*cell)), part)
        for letter, name, part in zip(ascii_uppercase, names, parts, strict=False)
    ]


def _by_rule(
    pieces: Sequence[Piece], names: Sequence[str], rule: Callable[[Array], int]
) -> list[tuple[str, list[int]]]:
    """The rule gives the index of a name, from the kinds of a piece's sides."""
    found = {piece.id: rule(piece.kinds.argmax(axis=1)) for piece in pieces}
    return [(name, [i for i in found if found[i] == index]) for index, name in enumerate(names)]


def _by_frame(puzzle: Puzzle, pieces: Sequence[Piece]) -> list[tuple[str, list[int]]]:
    layout = puzzle.layout
    on_main = [piece.id for piece in pieces if (site := layout.sites.get(piece.id)) and not site.island]
    edges = [piece_id for piece_id in on_main if layout.frame_sides(piece_id)]
    inner = sorted(set(on_main).difference(edges))
    return [("Edges", edges), ("Inner", inner), ("Not known", sorted({piece.id for piece in pieces} - set(on_main)))]


def _edge(kinds: Array) -> int:
    flat = kinds == FLAT
    return 0 if (flat & np.roll(flat, 1)).any() else 1 if flat.any() else 2


def _shape(kinds: Array) -> int:
    if (kinds == FLAT).any():
        return 0
    tabs = kinds == TAB
    count = int(tabs.sum())
    is_opposite = count == 2 and tabs[0] == tabs[2]
    return 1 + count + int(count > 2 or is_opposite)


def _by_colour(pieces: Sequence[Piece]) -> list[tuple[str, list[int]]]:
    """Clusters, since fixed colour names would put all of a dark puzzle in one set. The darkest comes first."""
    if not pieces:
        return []
    colours = _evenly_lit(pieces)
    points = cv2.cvtColor(colours[None], cv2.COLOR_RGB2Lab)[0] * (LIGHTNESS_WEIGHT, 1, 1)
    centres = points[np.argsort(points[:, 0])[np.linspace(0, len(points) - 1, 2 * COLOUR_SETS + 1).astype(int)[1::2]]]
    for _ in range(COLOUR_ROUNDS):
        labels = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
    members = sorted((labels == label for label in np.unique(labels)), key=lambda inside: points[inside, 0].mean())
    ids = np.array([piece.id for piece in pieces])
    return [(_colour_name(colours[inside].mean(axis=0)), ids[inside].tolist()) for inside in members]


def _evenly_lit(pieces: Sequence[Piece]) -> Array:
    """Each one's mean RGB, from 0 to 1. The table round it tells how much light it had, beside others in its photo."""
    faces, grounds = np.array([_face_and_ground(piece) for piece in pieces]).transpose(1, 0, 2)
    light = grounds.mean(axis=1) + DIMMEST_GROUND
    photos = np.array([piece.photo for piece in pieces])
    for photo in np.unique(photos):
        light[photos == photo] /= np.median(light[photos == photo])
    return np.clip((faces / light[:, None]).round() / 255, 0, 1).astype(np.float32)


def _face_and_ground(piece: Piece) -> tuple[Array, Array]:
    step = max(1, min(piece.crop.shape[:2]) // COLOUR_SAMPLES)
    pixels = piece.crop[::step, ::step].reshape(-1, 4)
    return np.average(pixels[:, :3], axis=0, weights=pixels[:, 3] + 1e-6), ground_colour(piece)


def _colour_name(colour: Array) -> str:
    hue, saturation, value = cv2.cvtColor(colour[None, None], cv2.COLOR_RGB2HSV)[0, 0]
    name = "grey" if saturation < GREY_SATURATION else next(name for end, name in HUES.items() if hue < end)
    shade = "dark" if value < DARK_VALUE else "light" if value > LIGHT_VALUE else ""
    return f"{shade} {name}".strip().capitalize()
