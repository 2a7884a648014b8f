"""What the photos show: loose pieces, work already joined, and card that could not be read."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from models.arrays import Points
from pipeline.board import Cell
from pipeline.core.lattice import Lattice
from pipeline.piece import Piece


@dataclass(frozen=True, eq=False)
class Photo:
    """An image kept compressed, so that memory follows the crops: upright, sRGB, and without metadata."""

    name: str  # the file's name, without its folder
    size: tuple[int, int]  # width, height
    data: bytes = field(repr=False)
    id: str = ""  # unlike its index, this stays the same when other photos go; by default a digest of the image
    past: bool = False  # the table has been photographed since, and this is kept for what no later photo shows

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", hashlib.sha256(self.data).hexdigest()[:16])


@dataclass(frozen=True, eq=False)
class Group:
    """A run of pieces that are joined on the table."""

    id: int  # from 1, and never used again; groups are numbered apart from pieces
    photo_id: str
    outlines: tuple[Points, ...]  # (n, 2) rings in the photo's pixels: the outer edge, then its holes
    center: tuple[float, float]
    lattice: Lattice  # in the main board's rows and columns if it is placed, and else in its own, from 0
    centres: Points = field(default_factory=lambda: np.zeros((0, 2)))  # of the pieces whose cuts were plain to see
    placed: bool = False
    confidence: float = 0.0  # in its place
    pinned: bool = False  # the person has put it there, or taken it off the board

    @property
    def count(self) -> int:
        return len(self.lattice.cells)

    @property
    def cells(self) -> tuple[Cell, ...] | None:
        """Of the main board; None while its place is unknown."""
        return self.lattice.cells if self.placed else None

    def with_cells(self, cells: Iterable[Cell]) -> "Group":
        return replace(self, lattice=replace(self.lattice, cells=tuple(sorted(cells))))


@dataclass(frozen=True, eq=False)
class UnreadCard:
    """Card that was seen but not read as pieces, such as a heap."""

    photo_id: str
    outlines: tuple[Points, ...]  # as for a group


@dataclass(frozen=True, eq=False)
class Table:
    """The part of a `Puzzle` that was seen in its photos."""

    photos: tuple[Photo, ...] = ()
    pieces: tuple[Piece, ...] = ()
    groups: tuple[Group, ...] = ()
    unread: tuple[UnreadCard, ...] = ()
    next_group_id: int = 1

    @cached_property
    def by_id(self) -> dict[int, Piece]:
        return {piece.id: piece for piece in self.pieces}

    @property
    def loose(self) -> list[Piece]:
        """The sightings in the latest photos."""
        return [piece for piece in self.pieces if not self.photos[piece.photo].past]

    def photo_index(self, photo_id: str) -> int:
        return [photo.id for photo in self.photos].index(photo_id)

    def photo_of(self, group: Group) -> Photo:
        return self.photos[self.photo_index(group.photo_id)]

    def pieces_in(self, photo_index: int) -> list[Piece]:
        return [piece for piece in self.pieces if piece.photo == photo_index]

    def groups_in(self, photo: Photo) -> list[Group]:
        return [group for group in self.groups if group.photo_id == photo.id]

    def without(self, piece_ids: Collection[int]) -> "Table":
        return replace(self, pieces=tuple(piece for piece in self.pieces if piece.id not in piece_ids))
