"""Everything known about one puzzle: the value that the window shows, a project stores and exports read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from pipeline.board import SURE, Board, Cell
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.free_layout import FreeLayout
from pipeline.core.grid_layout import GridLayout
from pipeline.core.layout import Layout, Placement
from pipeline.core.table import Group, Photo, Table, UnreadCard
from pipeline.hints import Corners, Hints
from pipeline.notes import Kind, Note, Remedy
from pipeline.piece import Piece, Sighting


class Aside(StrEnum):
    """Why a piece stays in the tray."""

    STRAY = "stray"
    FACE_DOWN = "face down"
    DUPLICATE = "second shot"


class SecondShot(NamedTuple):
    """Says that an outline is one more sighting of a piece."""

    of: int  # the piece, whose id is lower, and which is no second shot itself
    first_side: int  # the side of this outline that is the piece's side 0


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
    advice: tuple[Note, ...] = ()
    groups: tuple[Group, ...] = ()
    unread: tuple[UnreadCard, ...] = ()
    second_shots: Mapping[int, SecondShot] = field(default_factory=dict)  # by their own ids, as listed in `pieces`
    highest_piece_id: int = 0  # noted whenever a piece goes, so that its number is not given out again
    highest_group_id: int = 0
    no_spoilers: bool = False  # the person wants hints, and not to see the finished picture
    edited: bool = False  # the person has changed it, so solving its photos again would not bring it back
    step: Step | None = None

    def __post_init__(self) -> None:
        if self.advice:
            object.__setattr__(self, "advice", tuple(filter(self._has_cause(), self.advice)))

    def _has_cause(self) -> Callable[[Note], bool]:
        """A note goes when its cause goes."""
        photo_ids = {photo.id for photo in self.photos}
        with_unread = {card.photo_id for card in self.unread}
        with_pieces = {self.photos[index].id for index in {piece.photo for piece in self.pieces}}

        def has_cause(note: Note) -> bool:
            match note.kind:
                case Kind.HEAP | Kind.CUT_OFF:
                    return note.photo_id in with_unread
                case Kind.NO_CARD | Kind.ONLY_JOINED | Kind.ONLY_UNREAD if note.photo_id in with_pieces:
                    return False
                case Kind.DOUBTFUL_GRID:
                    return self.evidence.grid_chance < SURE
            return note.photo_id is None or note.photo_id in photo_ids

        return has_cause

    @property
    def notes(self) -> tuple[str, ...]:
        """The advice, as sentences."""
        return tuple(note.text for note in self.advice)

    @property
    def photo_notes(self) -> dict[int, tuple[str, ...]]:
        """Those of `notes` about each photo, by its index."""
        index_of = {photo.id: index for index, photo in enumerate(self.photos)}
        by_photo: dict[int, tuple[str, ...]] = {}
        for note in self.advice:
            if note.photo_id:
                index = index_of[note.photo_id]
                by_photo[index] = (*by_photo.get(index, ()), note.text)
        return by_photo

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(remedy for note in self.advice if (remedy := note.remedy))

    @property
    def is_sheet(self) -> bool:
        """Whether its pieces are digital tiles, and not photographed."""
        return self.hints.tile is not None

    @property
    def awaits_grid(self) -> bool:
        """Whether its pieces are placed in the picture alone, until more of them show the rows and columns."""
        return self.evidence.free is not None and self.evidence.free.awaits_grid

    @property
    def is_free_cut(self) -> bool:
        return self.evidence.free is not None and not self.awaits_grid

    @property
    def has_sure_grid(self) -> bool:
        return self.board.grid.rows > 0 and self.evidence.grid_chance >= SURE

    @property
    def is_empty(self) -> bool:
        return not self.photos and self.picture is None

    @property
    def holds_work(self) -> bool:
        """Whether it is more than the result of a solve. Older projects, and edits by the API, do not say `edited`."""
        board = self.board
        is_corrected = (
            board.pins or board.bans or board.place_bans or board.parked or any(group.pinned for group in self.groups)
        )
        built_in = {
            i for i, spot in board.spots.items() if spot.row_col in self.constraints.filled
        }  # a solve ticks these
        is_followed = board.laid - built_in or board.marks or any(photo.past for photo in self.photos)
        return bool(self.edited or is_corrected or is_followed)

    @cached_property
    def by_id(self) -> dict[int, Piece]:
        return {piece.id: piece for piece in self.pieces}

    def same_as(self, piece_id: int) -> int | None:
        """The piece that a second shot shows. One that the person has put on the board is a piece after all."""
        shot = self.second_shots.get(piece_id)
        return shot.of if shot and piece_id not in self.board.placed else None

    def sightings(self, piece_id: int) -> dict[int, Sighting]:
        """The piece's own, then its second shots, by the ids they are listed under. All count their sides alike."""
        shots = {i: self.by_id[i].with_first_side(self.second_shots[i].first_side) for i in self._shots_of(piece_id)}
        return {piece_id: self.by_id[piece_id], **shots}

    def _shots_of(self, piece_id: int) -> list[int]:
        return [i for i, shot in self.second_shots.items() if shot.of == piece_id and i not in self.board.placed]

    @property
    def next_piece_id(self) -> int:
        return max([self.highest_piece_id, *self.by_id]) + 1

    @property
    def next_group_id(self) -> int:
        return max([self.highest_group_id, *(group.id for group in self.groups)]) + 1

    def photo_index(self, photo_id: str) -> int:
        return self.table.photo_index(photo_id)

    @cached_property
    def table(self) -> Table:
        return Table(self.photos, self.pieces, self.groups, self.unread, self.next_group_id)

    @cached_property
    def layout(self) -> Layout[Any]:
        cut = self.evidence.free
        if cut is None or self.board.spots:
            return self.grid_layout
        levels = dict(zip(self.evidence.ids, cut.levels, strict=True))
        return FreeLayout(self.board, pieces=self.by_id, levels=levels, picture=cut.picture)

    @cached_property
    def grid_layout(self) -> GridLayout:
        """For what only a grid has. That of a free cut has no cell."""
        return GridLayout(self.board, self.cell_aspect, self.groups, self.constraints.filled)

    @cached_property
    def placements(self) -> dict[int, Placement]:
        """Of the pieces that are not in the tray."""
        return {piece.id: placed for piece in self.pieces if (placed := self.layout.placement(piece))}

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints.of(self.board, self.groups)

    @property
    def in_play(self) -> list[Piece]:
        """Those not set aside. A piece that the person has fixed on the board is in play, whatever we thought of it."""
        fixed = self.constraints.on_board
        return [piece for piece in self.pieces if piece.id not in self.aside or piece.id in fixed]

    @property
    def count(self) -> int:
        """Distinct loose pieces in the photos of the table as it is now."""
        return len({self.same_as(piece.id) or piece.id for piece in self.on_table})

    @property
    def on_table(self) -> list[Piece]:
        """The sightings in the latest photos."""
        return self.table.loose

    @property
    def unseen(self) -> list[int]:
        """Pieces that an earlier photo showed, and that are now neither loose on the table nor laid."""
        seen = {self.same_as(piece.id) or piece.id for piece in self.on_table}
        return sorted(self.by_id.keys() - seen - self.board.laid - self.second_shots.keys())

    def empty_cells(self) -> list[Cell]:
        """Those with no piece that are not built either."""
        return [cell for cell in self.board.empty_cells() if cell not in self.constraints.filled]

    def is_sure_in_picture(self, piece_id: int) -> bool:
        """Whether its spot in the picture is sure, as it can be while the numbers of rows and columns are not."""
        return self.board.confidence.get(piece_id, 0) >= SURE * self.evidence.grid_chance > 0

    @property
    def tray(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.id not in self.board.placed]
