"""Everything known about one puzzle: the value that the window shows, a project stores and exports read."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from operator import index
from typing import Any, Literal, NamedTuple

from pipeline.board import SURE, Board, Cell, Grid
from pipeline.core.card import Group, UnreadCard
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.piece import FLAT, Piece, Sighting

Corners = tuple[tuple[float, float], ...]  # top-left, top-right, bottom-right, bottom-left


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


@dataclass(frozen=True)
class Hints:
    """What the person has told us. Whatever is None is worked out."""

    corners: Corners | None = None
    grid: Grid | None = None
    piece_count: int | None = None  # as printed on the box, so only roughly true
    tile: int | None = None  # set for a digital sheet: pixels along a tile
    gap: int = 0  # on a sheet, pixels lost between neighbours
    turned: bool = False  # on a sheet, tiles may be turned by quarters

    def __post_init__(self) -> None:
        """Lists, plain tuples and numpy's numbers will do. The rest is left for `check_hints` to refuse."""
        for name, convert in _CONVERSIONS.items():
            if (value := getattr(self, name)) is not None:
                with suppress(TypeError, ValueError):
                    object.__setattr__(self, name, convert(value))


_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "corners": lambda corners: tuple((float(x), float(y)) for x, y in corners),
    "grid": lambda grid: Grid(*map(index, grid)),
    **dict.fromkeys(("piece_count", "tile", "gap"), index),
}


class Aside(StrEnum):
    """Why a piece stays in the tray."""

    STRAY = "stray"
    FACE_DOWN = "face down"
    DUPLICATE = "second shot"


class SecondShot(NamedTuple):
    """Says that an outline is one more sighting of a piece."""

    of: int  # the piece, whose id is lower, and which is no second shot itself
    first_side: int  # the side of this outline that is the piece's side 0


class Remedy(NamedTuple):
    """A cure for a mistake that one of the puzzle's notes names."""

    note: str
    verb: str  # for a button, such as "Use 6x9"
    hints: Hints  # in place of the puzzle's
    picture: Literal["keep", "mirror", "drop", "swap"] = "keep"


class Step(NamedTuple):
    """An update, or a change of picture or grid. It is saved with the project, so it can be undone another day."""

    name: str  # such as "Table Now"
    other: "Puzzle"  # the state on the far side of it, which keeps no step itself
    is_undone: bool = False  # then `other` is the later state


@dataclass(frozen=True, eq=False)
class Puzzle:
    photos: tuple[Photo, ...] = ()
    picture: Photo | None = None
    hints: Hints = field(default_factory=Hints)
    pieces: tuple[Piece, ...] = ()
    corners: Corners | None = None  # where the puzzle was found in the picture
    cell_aspect: float = 1.0  # a cell's width over its height
    evidence: Evidence = field(default_factory=Evidence)
    board: Board = field(default_factory=Board)
    aside: Mapping[int, Aside] = field(default_factory=dict)
    stages: tuple[str, ...] = ()  # the models and methods that ran, by the names users see
    notes: tuple[str, ...] = ()  # sentences for the user: warnings and advice
    photo_notes: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # those of `notes` about each photo
    groups: tuple[Group, ...] = ()
    unread: tuple[UnreadCard, ...] = ()
    second_shots: Mapping[int, SecondShot] = field(default_factory=dict)  # by their own ids, as listed in `pieces`
    highest_piece_id: int = 0  # noted whenever a piece goes, so that its number is not given out again
    highest_group_id: int = 0
    remedies: tuple[Remedy, ...] = ()
    no_spoilers: bool = False  # the person wants hints, and not to see the finished picture
    edited: bool = False  # the person has changed it, so solving its photos again would not bring it back
    step: Step | None = None

    @property
    def is_empty(self) -> bool:
        return not self.photos and self.picture is None

    @property
    def holds_work(self) -> bool:
        """Whether it is more than the result of a solve. Older projects, and edits by the API, do not say `edited`."""
        board = self.board
        is_corrected = board.pins or board.bans or board.parked or any(group.pinned for group in self.groups)
        built_in = {i for i, spot in board.spots.items() if spot[:2] in self.constraints.filled}  # a solve ticks these
        is_followed = board.laid - built_in or board.marks or any(photo.past for photo in self.photos)
        return bool(self.edited or is_corrected or is_followed)

    @cached_property
    def by_id(self) -> dict[int, Piece]:
        return {piece.id: piece for piece in self.pieces}

    def same_as(self, piece_id: int) -> int | None:
        """The piece that a second shot shows. One that the person has put on the board is a piece after all."""
        shot = self.second_shots.get(piece_id)
        return shot.of if shot and piece_id not in self.board.spots else None

    def sightings(self, piece_id: int) -> dict[int, Sighting]:
        """The piece's own, then its second shots, by the ids they are listed under. All count their sides alike."""
        shots = {i: self.by_id[i].with_first_side(self.second_shots[i].first_side) for i in self._shots_of(piece_id)}
        return {piece_id: self.by_id[piece_id], **shots}

    def _shots_of(self, piece_id: int) -> list[int]:
        return [i for i, shot in self.second_shots.items() if shot.of == piece_id and i not in self.board.spots]

    @property
    def next_piece_id(self) -> int:
        return max([self.highest_piece_id, *self.by_id]) + 1

    @property
    def next_group_id(self) -> int:
        return max([self.highest_group_id, *(group.id for group in self.groups)]) + 1

    def photo_index(self, photo_id: str) -> int:
        return [photo.id for photo in self.photos].index(photo_id)

    def notes_on_photos(self) -> tuple[str, ...]:
        return tuple(note for notes in self.photo_notes.values() for note in notes)

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints.of(self.board, self.groups)

    @property
    def in_play(self) -> list[Piece]:
        """Those not set aside. A piece that the person has fixed on the board is in play, whatever we thought of it."""
        fixed = self.constraints.fixed
        return [piece for piece in self.pieces if piece.id not in self.aside or piece.id in fixed]

    @property
    def compared(self) -> list[Piece]:
        """Those that the evidence is about, in its order."""
        return [self.by_id[piece_id] for piece_id in self.evidence.ids]

    @property
    def count(self) -> int:
        """Distinct loose pieces in the photos of the table as it is now."""
        return len({self.same_as(piece.id) or piece.id for piece in self.on_table})

    @property
    def on_table(self) -> list[Piece]:
        """The sightings in the latest photos."""
        return [piece for piece in self.pieces if not self.photos[piece.photo].past]

    @property
    def unseen(self) -> list[int]:
        """Pieces that an earlier photo showed, and that are now neither loose on the table nor laid."""
        seen = {self.same_as(piece.id) or piece.id for piece in self.on_table}
        return sorted(self.by_id.keys() - seen - self.board.laid - self.second_shots.keys())

    def empty_cells(self) -> list[Cell]:
        """Those with no piece that are not built either."""
        return [cell for cell in self.board.empty_cells() if cell not in self.constraints.filled]

    def is_framed(self) -> bool:
        """Whether flat sides lie along most of each edge of the main board."""
        rows, cols = self.board.grid
        flats: list[list[float]] = [[], [], [], []]
        for piece_id, (row, col, turn, island) in self.board.spots.items():
            for direction, on_frame in enumerate((row == 0, col == cols - 1, row == rows - 1, col == 0)):
                if on_frame and not island:
                    flats[direction].append(self.by_id[piece_id].kinds[(direction - turn) % 4, FLAT])
        return all(sum(side) > len(side) / 2 for side in flats)

    def is_sure_in_picture(self, piece_id: int) -> bool:
        """Whether its spot in the picture is sure, as it can be while the numbers of rows and columns are not."""
        return self.board.confidence.get(piece_id, 0) >= SURE * self.evidence.grid_chance > 0

    @property
    def tray(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.id not in self.board.spots]
