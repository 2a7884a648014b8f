"""What project.json holds. These types are the file's own, so that renaming a field in memory does not change it.

To add a field, give it a default here, so that older files still open, and a line in its type's `of` and `value`.
"""

from collections.abc import Iterator
from typing import Literal, Self, TypeVar

from msgspec import Struct, structs

from models.arrays import Array, Pixels
from pipeline.board import Board, Grid, Place, Spot
from pipeline.core.evidence import Evidence
from pipeline.core.lattice import Lattice
from pipeline.core.shortlists import Seams, Shortlists
from pipeline.core.table import Group, UnreadCard
from pipeline.hints import Hints
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.project.arrays import Load, Store, StoredArray
from pipeline.project.stored_free import StoredFreeCut
from pipeline.puzzle import Aside, Puzzle, SecondShot

FORMAT = 4  # raised whenever an older release would misread the file; every earlier format must still open
MANIFEST = "project.json"

Pair = tuple[int, int]
Points = tuple[tuple[float, float], ...]
Reason = Literal["stray", "face down", "second shot"]
Table = TypeVar("Table", bound=Shortlists)

REASONS: dict[Aside, Reason] = {Aside.STRAY: "stray", Aside.FACE_DOWN: "face down", Aside.DUPLICATE: "second shot"}
ASIDES = {reason: aside for aside, reason in REASONS.items()}


class Versioned(Struct):
    format: int


class StoredPhoto(Struct):
    member: str
    name: str
    size: Pair
    id: str = ""
    past: bool = False


class StoredHints(Struct):
    corners: Points | None = None
    grid: Pair | None = None
    piece_count: int | None = None
    tile: int | None = None
    gap: int = 0
    turned: bool = False
    cut: Literal["grid", "free"] | None = None

    @classmethod
    def of(cls, hints: Hints) -> Self:
        return cls(hints.corners, hints.grid, hints.piece_count, hints.tile, hints.gap, hints.turned, hints.cut)

    def value(self) -> Hints:
        return Hints(self.corners, _grid(self.grid), self.piece_count, self.tile, self.gap, self.turned, self.cut)


class StoredNote(Struct):
    kind: str  # the name of a `Kind`
    values: dict[str, int | str] = {}
    photo_id: str | None = None
    hints: StoredHints | None = None
    picture: Literal["keep", "mirror", "drop", "swap"] = "keep"

    @classmethod
    def of(cls, note: Note) -> Self:
        hints = StoredHints.of(note.hints) if note.hints else None
        return cls(note.kind.name, dict(note.values), note.photo_id, hints, note.picture)

    def value(self) -> Note:
        return Note(
            Kind[self.kind], self.values, self.photo_id, self.hints.value() if self.hints else None, self.picture
        )


class StoredLink(Struct):
    piece: int
    first_side: int

    def value(self) -> SecondShot:
        return SecondShot(self.piece, self.first_side)


class StoredPiece(Struct):
    """One sighting, under its number. Its outline and kinds are rows of the manifest's `sides` and `kinds`."""

    id: int
    photo: int
    origin: Pair
    crop: StoredArray  # RGBA, or alpha alone where the colours are those of the photo
    back: float = 0.0
    aside: Reason | None = None
    same_as: StoredLink | None = None

    @classmethod
    def of(cls, piece: Piece, puzzle: Puzzle, crop: StoredArray) -> Self:
        aside = puzzle.aside.get(piece.id)
        shot = puzzle.second_shots.get(piece.id)
        link = StoredLink(shot.of, shot.first_side) if shot else None
        return cls(piece.id, piece.photo, piece.origin, crop, piece.back, REASONS[aside] if aside else None, link)

    def value(self, sides: Array, kinds: Array, crop: Pixels) -> Piece:
        return Piece(self.id, self.photo, sides, kinds, crop, self.origin, self.back)


class StoredGroup(Struct):
    id: int
    photo_id: str
    outlines: list[StoredArray]
    center: tuple[float, float]
    cells: tuple[Pair, ...]
    to_photo: StoredArray
    centres: StoredArray
    placed: bool
    confidence: float
    pinned: bool

    @classmethod
    def of(cls, group: Group, store: Store) -> Self:
        outlines = [store(f"groups/{group.id}/{index}", ring) for index, ring in enumerate(group.outlines)]
        return cls(
            id=group.id,
            photo_id=group.photo_id,
            outlines=outlines,
            center=group.center,
            cells=group.lattice.cells,
            to_photo=store(f"groups/{group.id}/to_photo", group.lattice.to_photo),
            centres=store(f"groups/{group.id}/centres", group.centres),
            placed=group.placed,
            confidence=group.confidence,
            pinned=group.pinned,
        )

    def value(self, load: Load) -> Group:
        seen = tuple(map(load, self.outlines)), self.center, Lattice(self.cells, load(self.to_photo))
        return Group(self.id, self.photo_id, *seen, load(self.centres), self.placed, self.confidence, self.pinned)


class StoredUnread(Struct):
    photo_id: str
    outlines: list[StoredArray]

    @classmethod
    def of(cls, card: UnreadCard, name: str, store: Store) -> Self:
        return cls(card.photo_id, [store(f"{name}/{index}", ring) for index, ring in enumerate(card.outlines)])

    def value(self, load: Load) -> UnreadCard:
        return UnreadCard(self.photo_id, tuple(map(load, self.outlines)))


class StoredTable(Struct):
    """Compressed sparse rows of log-odds."""

    starts: StoredArray
    columns: StoredArray
    odds: StoredArray
    rest: StoredArray
    width: int

    @classmethod
    def of(cls, table: Shortlists, name: str, store: Store) -> Self:
        parts = {"starts": table.starts, "columns": table.columns, "odds": table.odds, "rest": table.rest}
        return cls(**{part: store(f"{name}/{part}", array) for part, array in parts.items()}, width=table.width)

    def value(self, kind: type[Table], load: Load) -> Table:
        return kind(load(self.starts), load(self.columns), load(self.odds), load(self.rest), self.width)


class StoredEvidence(Struct):
    ids: tuple[int, ...]
    grid: Pair | None
    upright: bool
    source: str
    placement: StoredTable | None = None
    seams: StoredTable | None = None
    flat: StoredArray | None = None
    tokens: StoredArray | None = None
    features: StoredArray | None = None
    gap: float = 0.0
    parts: tuple[tuple[int, ...], ...] = ()
    grid_chance: float = 1.0
    free: StoredFreeCut | None = None

    @classmethod
    def of(cls, evidence: Evidence, store: Store) -> Self:
        placement = evidence.placement
        seams = evidence.seams
        flat = evidence.flat
        # A project names no outside file to read them with.
        tokens, features = (None, None) if evidence.own_puzlm else (evidence.tokens, evidence.features)
        return cls(
            ids=evidence.ids,
            grid=evidence.grid,
            upright=evidence.upright,
            source=evidence.source,
            grid_chance=evidence.grid_chance,
            placement=None if placement is None else StoredTable.of(placement, "evidence/placement", store),
            seams=None if seams is None else StoredTable.of(seams, "evidence/seams", store),
            flat=None if flat is None else store("evidence/flat", flat),
            tokens=None if tokens is None else store("evidence/tokens", tokens),
            features=None if features is None else store("evidence/features", features),
            gap=evidence.gap,
            parts=evidence.parts,
            free=StoredFreeCut.of(evidence.free, store) if evidence.free else None,
        )

    def value(self, load: Load) -> Evidence:
        return Evidence(
            ids=self.ids,
            grid=_grid(self.grid),
            upright=self.upright,
            source=self.source,
            grid_chance=self.grid_chance,
            placement=self.placement.value(Shortlists, load) if self.placement else None,
            seams=self.seams.value(Seams, load) if self.seams else None,
            flat=load(self.flat) if self.flat else None,
            tokens=load(self.tokens) if self.tokens else None,
            features=load(self.features) if self.features else None,
            gap=self.gap,
            parts=self.parts,
            free=self.free.value(load) if self.free else None,
        )


class StoredBoard(Struct):
    grid: Pair = (0, 0)
    spots: dict[int, tuple[int, int, int, int]] = {}  # row, column, turn and island
    confidence: dict[int, float] = {}
    pins: list[int] = []
    bans: list[tuple[int, int, int]] = []  # piece, row and column
    laid: list[int] = []
    turn: int = 0
    parked: dict[int, Pair] = {}
    marks: list[tuple[int, int, bool]] = []  # row, column, and whether it is filled
    places: dict[int, tuple[float, float, float, int]] = {}  # x, y, rotation and island
    place_bans: list[tuple[int, float, float]] = []  # piece, x and y

    @classmethod
    def of(cls, board: Board) -> Self:
        return cls(
            grid=board.grid,
            spots={i: (spot.row, spot.col, spot.turn, spot.island) for i, spot in board.spots.items()},
            confidence=dict(board.confidence),
            pins=sorted(board.pins),
            bans=sorted(board.bans),
            laid=sorted(board.laid),
            turn=board.turn,
            parked=dict(board.parked),
            marks=sorted((*cell, filled) for cell, filled in board.marks.items()),
            places={i: (place.x, place.y, place.rotation, place.island) for i, place in board.places.items()},
            place_bans=sorted(board.place_bans),
        )

    def value(self) -> Board:
        return Board(
            grid=Grid(*self.grid),
            spots={i: Spot(*spot) for i, spot in self.spots.items()},
            confidence=self.confidence,
            pins=frozenset(self.pins),
            bans=frozenset(self.bans),
            laid=frozenset(self.laid),
            turn=self.turn,
            parked=self.parked,
            marks={(row, col): filled for row, col, filled in self.marks},
            places={i: Place(*place) for i, place in self.places.items()},
            place_bans=frozenset(self.place_bans),
        )


class StoredStep(Struct):
    name: str
    member: str  # a second manifest, which may refer to the members of the first
    is_undone: bool


class Manifest(Versioned):
    """`writing` fills it from a puzzle, and `reading` makes a puzzle of it."""

    photos: list[StoredPhoto]
    picture: StoredPhoto | None
    hints: StoredHints
    pieces: list[StoredPiece]
    sides: StoredArray
    kinds: StoredArray
    corners: Points | None
    cell_aspect: float
    evidence: StoredEvidence
    board: StoredBoard
    stages: tuple[str, ...]
    advice: list[StoredNote] = []
    groups: list[StoredGroup] = []
    unread: list[StoredUnread] = []
    highest_piece_id: int = 0
    highest_group_id: int = 0
    no_spoilers: bool = False
    edited: bool = False
    step: StoredStep | None = None

    @property
    def images(self) -> list[StoredPhoto]:
        return [*self.photos, self.picture] if self.picture else self.photos


def arrays_in(part: object) -> Iterator[StoredArray]:
    """However deep they lie, so that the size of one added later is checked too."""
    if isinstance(part, StoredArray):
        yield part
    elif isinstance(part, Struct | list):
        for inner in structs.astuple(part) if isinstance(part, Struct) else part:
            yield from arrays_in(inner)


def _grid(pair: Pair | None) -> Grid | None:
    return Grid(*pair) if pair else None
