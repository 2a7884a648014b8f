"""What must be true of a project: of its manifest before anything is unpacked, and of its arrays afterwards."""

from collections.abc import Iterator, Sequence

import numpy as np

from models.arrays import Array
from models.puzlm.config import ALONE_VOCABULARY, FEATURES, SIZES, SMALL, TONES, VIEWS
from pipeline.board import Board
from pipeline.core.evidence import Evidence
from pipeline.core.free_cut import RIM_POINTS, FreeCut
from pipeline.core.limits import MAX_PHOTOS, MAX_PIECES, MAX_PIXELS, MAX_PROJECT_BYTES, MAX_TOTAL_PIXELS
from pipeline.images import stored_size
from pipeline.piece import SIDE_POINTS, Piece
from pipeline.project.arrays import StoredArray
from pipeline.project.stored import (
    Manifest,
    Pair,
    Points,
    StoredEvidence,
    StoredNote,
    StoredPhoto,
    StoredPiece,
    StoredTable,
    arrays_in,
)
from pipeline.project.stored_free import StoredFreeCut
from pipeline.puzzle import Puzzle

MANIFEST_BYTES = 30_000_000
BYTES_PER_PIXEL = 12  # what a photo may bring: four for itself, and four for each of two crops that overlap
MOST_CELLS = 10 * MAX_PIECES  # a board worked out from loose pieces may be mostly holes
NUMBERS = range(2**31)  # what Qt's integers hold
FURTHEST_PX = 1e7  # of any coordinate
LEAST_BODY_PX = 0.1
FURTHEST_PARKED = 2000  # cells
FURTHEST_UNITS = 2000  # of a point on a free cut's board
LARGEST_PIECE = 100  # board units
MOST_OBLONG = 50  # a cell's long side over its short one
MOST_ODDS = 1e6  # log-odds; a solve's stay within ten thousand
MOST_CHANCE = 1.001  # allows for rounding

Rules = Iterator[tuple[str, bool]]


class TooLarge(Exception):
    """A project beyond one of the limits, which the message names."""


def check_manifest(manifest: Manifest, image_bytes: int, other_arrays: Sequence[StoredArray] = ()) -> None:
    """Raise TooLarge, or ValueError for parts that contradict each other and would trip the program up later."""
    arrays = [*arrays_in(manifest), *other_arrays]
    _require(_manifest_rules(manifest, arrays))
    pixels = [photo.size[0] * photo.size[1] for photo in manifest.images]
    crops = [piece.crop for piece in manifest.pieces]
    tables = sum(array.nbytes for array in arrays) - sum(crop.nbytes for crop in crops)
    # The limit on pixels bounds these already, and a puzzle within it must be able to be saved.
    of_photos = image_bytes + sum(4 * crop.shape[0] * crop.shape[1] for crop in crops)
    unpacked = tables + max(0, of_photos - BYTES_PER_PIXEL * sum(pixels))
    for amount, limit, name in (
        (len(manifest.photos), MAX_PHOTOS, f"{MAX_PHOTOS:,} photos"),
        (len(manifest.pieces), MAX_PIECES, f"{MAX_PIECES:,} pieces"),
        (max(pixels, default=0), MAX_PIXELS, f"{MAX_PIXELS // 10**6} megapixels in a photo"),
        (sum(pixels), MAX_TOTAL_PIXELS, f"{MAX_TOTAL_PIXELS // 10**9} gigapixels of photos"),
        (unpacked, MAX_PROJECT_BYTES, f"{MAX_PROJECT_BYTES // 10**9} GB unpacked"),
    ):
        if amount > limit:
            raise TooLarge(name)


def check_manifest_size(size: int) -> None:
    if size > MANIFEST_BYTES:
        raise TooLarge(f"{MANIFEST_BYTES // 10**6} MB of text")


def check_image(stored: StoredPhoto, data: bytes) -> None:
    if not data.startswith((b"\xff\xd8", b"\x89PNG")) or stored_size(data, stored.name) != stored.size:
        raise ValueError(f"{stored.member} is not the stated image")


def check_arrays(puzzle: Puzzle) -> None:
    """Raise ValueError for numbers that no solve could have given."""
    _require(_array_rules(puzzle))


def has_readable_tokens(evidence: Evidence) -> bool:
    """Whether the shipped PuzLM, the only one whose tokens are saved, can take these. Seams can do without them."""
    tokens = evidence.tokens
    rows, cols = evidence.grid or (0, 0)
    if tokens is None or not (evidence.parts or (rows == cols and rows in SIZES and len(tokens) <= rows * cols)):
        return False
    if evidence.features is not None and evidence.features.shape[1:] != (VIEWS, *FEATURES):
        return False
    views = (4, VIEWS, TONES * VIEWS) if evidence.features is None else (VIEWS,)  # format 1 has no mirrored views
    is_shaped = tokens.shape[1] in views and tokens.shape[2] == len(SMALL.kept)
    vocabulary = ALONE_VOCABULARY if evidence.is_bare else SMALL.vocabulary
    return is_shaped and bool(((tokens >= 0) & (tokens < vocabulary)).all())


def _require(rules: Rules) -> None:
    """They are tried in order, so each may rely on those before it."""
    for rule, holds in rules:
        if not holds:
            raise ValueError(f"it is not true that {rule}")


def _manifest_rules(manifest: Manifest, arrays: list[StoredArray]) -> Rules:
    hints = manifest.hints
    ids = {piece.id for piece in manifest.pieces}
    members = [part.member for part in manifest.images] + [part.member for part in arrays]
    yield "each member is used once", len(set(members)) == len(members)
    yield "photos have a size", all(min(photo.size) > 0 for photo in manifest.images)
    yield "cells have a shape", 1 / MOST_OBLONG < manifest.cell_aspect < MOST_OBLONG
    yield "grids have a size", all(map(_is_grid, filter(None, (manifest.board.grid, manifest.evidence.grid))))
    yield "the typed grid has cells", hints.grid is None or (_is_grid(hints.grid) and min(hints.grid) > 0)
    yield "the typed count is possible", hints.piece_count is None or 0 < hints.piece_count <= MAX_PIECES
    yield "corners come in fours", all(c is None or _is_corners(c) for c in (manifest.corners, hints.corners))
    smallest = min((min(photo.size) for photo in manifest.photos), default=MAX_PIXELS)
    yield "tiles fit their sheet", (hints.tile is None or 0 < hints.tile <= smallest) and hints.gap in NUMBERS
    yield "numbers are left", manifest.highest_piece_id in NUMBERS and manifest.highest_group_id in NUMBERS
    yield "notes can be worded", all(_is_worded(note) for note in manifest.advice)
    yield from _piece_rules(manifest, ids)
    yield from _card_rules(manifest)
    yield from _board_rules(manifest.board.value(), ids)
    yield from _evidence_rules(manifest.evidence, ids)
    yield "places have a free cut", not manifest.board.places or manifest.evidence.free is not None
    if cut := manifest.evidence.free:
        yield from _free_cut_rules(cut, len(manifest.evidence.ids))


def _piece_rules(manifest: Manifest, ids: set[int]) -> Rules:
    pieces = manifest.pieces
    yield "each piece has an id of its own", len(ids) == len(pieces) and all(i in NUMBERS for i in ids)
    yield "each piece has a photo", all(0 <= piece.photo < len(manifest.photos) for piece in pieces)
    yield "each crop lies in its photo", all(_is_crop(piece, manifest.photos[piece.photo]) for piece in pieces)
    yield "each piece has four sides", manifest.sides.shape == (len(pieces), 4, SIDE_POINTS, 2)
    yield "each side has a kind", manifest.kinds.shape == (len(pieces), 4, 3)
    yield "outlines are made of floats", all("f" in array.dtype for array in (manifest.sides, manifest.kinds))
    yield "lying face down has a chance", all(0 <= piece.back <= MOST_CHANCE for piece in pieces)
    links = {piece.id: piece.same_as for piece in pieces if piece.same_as}
    originals = ids - links.keys()
    yield "a second shot shows a piece", all(link.piece in originals for link in links.values())
    yield "that piece came first", all(link.piece < i for i, link in links.items())
    yield "a second shot has a first side", all(0 <= link.first_side < 4 for link in links.values())


def _card_rules(manifest: Manifest) -> Rules:
    groups = manifest.groups
    photo_ids = {photo.id for photo in manifest.photos} - {""}
    ids = {group.id for group in groups}
    rings = list(arrays_in([[g.outlines for g in groups], manifest.unread]))
    named = {group.photo_id for group in groups} | {card.photo_id for card in manifest.unread}
    yield "each group has an id of its own", len(ids) == len(groups) and all(i in NUMBERS for i in ids)
    yield "groups and unread card have a photo", named <= photo_ids
    yield "they have outlines", all(group.outlines for group in groups) and all(c.outlines for c in manifest.unread)
    yield "their outlines are points", all(ring.shape[1:] == (2,) and ring.shape[0] > 0 for ring in rings)
    yield "each group has a lattice", all(g.cells and g.to_photo.shape == (3, 3) for g in groups)
    yield "its pieces have centres", all(group.centres.shape[1:] == (2,) for group in groups)
    yield "its place has a chance", all(0 <= group.confidence <= MOST_CHANCE for group in groups)
    yield "each group has a centre", all(abs(value) < FURTHEST_PX for group in groups for value in group.center)
    yield "groups fill cells", all(0 <= at < MOST_CELLS for g in groups for cell in g.cells for at in cell)


def _board_rules(board: Board, ids: set[int]) -> Rules:
    spots = board.spots.values()
    yield "the pieces on the board exist", board.spots.keys() <= ids
    yield "spots are possible", all(min(spot) >= 0 and spot.turn < 4 and spot.island in NUMBERS for spot in spots)
    yield "a cell holds one piece", len(board.occupants()) == len(spots)
    extents: dict[int, Pair] = {}
    for spot in spots:
        rows, cols = extents.get(spot.island, (0, 0))
        extents[spot.island] = max(rows, spot.row + 1), max(cols, spot.col + 1)
    rows, cols = extents.get(0, (0, 0))
    yield "the main board holds its pieces", rows <= board.grid.rows and cols <= board.grid.cols
    yield "the islands have a size", sum(rows * cols for rows, cols in extents.values()) <= 2 * MOST_CELLS
    yield "confidences are chances", all(0 <= chance <= MOST_CHANCE for chance in board.confidence.values())
    yield "islands are parked nearby", all(abs(at) < FURTHEST_PARKED for cell in board.parked.values() for at in cell)
    yield "bans name cells", all(number in NUMBERS for ban in board.bans for number in ban)
    yield "marks name cells", all(0 <= at < MOST_CELLS for cell in board.marks for at in cell)
    yield "the board's turn is a quarter turn", 0 <= board.turn < 4
    places = board.places.values()
    points = [value for place in places for value in place[:2]] + [at for _, *point in board.place_bans for at in point]
    yield "a board has spots or places", not (spots and places)
    yield "the placed pieces exist", board.places.keys() <= ids
    yield "places lie nearby", all(abs(value) < FURTHEST_UNITS for value in points)
    yield "places are possible", all(0 <= place.rotation <= 360 and place.island in NUMBERS for place in places)


def _evidence_rules(evidence: StoredEvidence, ids: set[int]) -> Rules:
    count = len(evidence.ids)
    rows, cols = evidence.grid or (0, 0)
    flat = evidence.flat
    tokens = evidence.tokens
    features = evidence.features
    yield "the evidence is about the pieces", len(ids.intersection(evidence.ids)) == count
    yield "the grid has a chance", 0 <= evidence.grid_chance <= MOST_CHANCE
    yield "placement has a grid", not evidence.placement or evidence.grid is not None
    yield "placement is of pieces and spots", _is_table(evidence.placement, count, 4 * rows * cols)
    yield "seams are of sides", _is_table(evidence.seams, 4 * count, 4 * count)
    yield "each side may be flat", not flat or (flat.shape == (count, 4) and "f" in flat.dtype)
    yield "each piece has tokens", not tokens or (len(tokens.shape) == 3 and tokens.shape[0] == count)
    yield "tokens are whole numbers", not tokens or np.dtype(tokens.dtype).kind in "iu"
    yield "each piece has features", not features or (features.shape[:1] == (count,) and features.dtype == "|i1")
    yield "the gap is a share of a tile", 0 <= evidence.gap < MOST_ODDS
    parted = [piece_id for part in evidence.parts for piece_id in part]
    yield (
        "parts share out the pieces",
        not parted or (len(set(parted)) == len(parted) and set(parted) >= set(evidence.ids)),
    )
    yield "parts have seams", not evidence.parts or (all(evidence.parts) and evidence.seams is not None)


def _free_cut_rules(cut: StoredFreeCut, count: int) -> Rules:
    yield "each piece has a level", _is_floats(cut.levels, count, 2, 2)
    yield "each piece has a rim", _is_floats(cut.outlines, count, RIM_POINTS, 2)
    yield "each rim has colours", _is_floats(cut.colours, count, RIM_POINTS, 3)
    yield "each rim has its odds by chance", _is_floats(cut.chance_odds, count, RIM_POINTS)
    yield "outlines stray a little", 0 < cut.tracing < 1
    if picture := cut.picture:
        poses = sum(picture.pose_pieces.shape[:1])
        corners = sum(picture.edge.shape[:1])
        width, height = picture.size
        yield "the picture has a size", 0.1 < min(width, height) <= max(width, height) < FURTHEST_UNITS
        yield "it has room for a puzzle", width * height <= MOST_CELLS
        yield "it has an edge", corners > 2 and _is_floats(picture.edge, corners, 2)
        yield "each pose has a piece", picture.pose_pieces.shape == (poses,) and picture.pose_pieces.dtype == "<i8"
        yield "each pose has a point and a turn", all(_is_floats(a, poses, 2) for a in (picture.points, picture.spins))
        yield "poses have odds", _is_floats(picture.odds, poses) and _is_floats(picture.elsewhere, count)


def _free_array_rules(cut: FreeCut) -> Rules:
    yield "rims are small", bool((np.abs(cut.outlines) < LARGEST_PIECE).all())
    yield "rims have a length", bool((np.abs(cut.outlines).max(axis=1) > 0).all())
    yield "their colours are numbers", bool((np.abs(cut.colours) < MOST_ODDS).all())
    yield "their odds by chance can be added", bool((np.abs(cut.chance_odds) < MOST_ODDS).all())
    yield (
        "levels are scales",
        bool((np.abs(cut.levels) < LARGEST_PIECE).all() and (np.linalg.det(cut.levels) > 0).all()),
    )
    if picture := cut.picture:
        poses = picture.poses
        yield "poses are of the pieces", bool(((poses.piece >= 0) & (poses.piece < len(cut.outlines))).all())
        yield "they lie nearby", all((np.abs(points) < FURTHEST_UNITS).all() for points in (poses.at, picture.edge))
        yield "they only turn", bool((np.abs(np.abs(poses.spin) - 1) < 0.01).all())
        yield (
            "their odds can be added",
            all((np.abs(odds) < MOST_ODDS).all() for odds in (poses.odds, picture.elsewhere)),
        )


def _is_floats(array: StoredArray, *shape: int) -> bool:
    return array.shape == shape and array.dtype in ("<f4", "<f8")


def _array_rules(puzzle: Puzzle) -> Rules:
    evidence = puzzle.evidence
    rings = [ring for group in puzzle.groups for ring in (*group.outlines, group.centres)]
    rings += [ring for card in puzzle.unread for ring in card.outlines]
    yield "pieces have a shape", not puzzle.pieces or _are_sound(puzzle.pieces)
    yield "outlines lie near their photo", all((np.abs(ring) < FURTHEST_PX).all() for ring in rings)
    yield "lattices can be undone", all(_is_warp(group.lattice.to_photo) for group in puzzle.groups)
    tables = [table for table in (evidence.placement, evidence.seams) if table is not None]
    yield "tables are in order", all(table.is_sound() for table in tables)
    yield "their odds can be added", all((np.abs(a) < MOST_ODDS).all() for t in tables for a in (t.odds, t.rest))
    # Minus infinity is a fair log-odds; NaN fails the comparison.
    yield "flat sides have odds", evidence.flat is None or bool(evidence.flat.max(initial=0) < MOST_ODDS)
    if evidence.free:
        yield from _free_array_rules(evidence.free)


def _are_sound(pieces: tuple[Piece, ...]) -> bool:
    """Each one's outline is about where its crop is, and it has a body."""
    origins, extents = np.array([(piece.origin, piece.crop.shape[1::-1]) for piece in pieces]).swapaxes(0, 1)
    away = np.abs(np.array([piece.sides for piece in pieces]) - (origins + extents / 2)[:, None, None])
    near = (away.max(axis=(1, 2, 3)) <= 2 * extents.max(axis=1)).all()
    chances = (np.abs(np.array([piece.kinds for piece in pieces]) - 0.5) <= MOST_CHANCE - 0.5).all()
    return bool(near and chances and all(piece.size > LEAST_BODY_PX for piece in pieces))


def _is_worded(stored: StoredNote) -> bool:
    try:
        note = stored.value()
        return bool(note.remedy or note.text)
    except (KeyError, ValueError):
        return False


def _is_warp(warp: Array) -> bool:
    return bool((np.abs(warp) < FURTHEST_PX).all() and np.linalg.matrix_rank(warp.astype(float)) == 3)


def _is_table(table: StoredTable | None, rows: int, width: int) -> bool:
    return table is None or (table.rest.shape == (rows,) and table.width == width)


def _is_crop(piece: StoredPiece, photo: StoredPhoto) -> bool:
    shape = piece.crop.shape
    if piece.crop.dtype != "|u1" or len(shape) < 2 or shape[2:] not in ((), (4,)) or 0 in shape:
        return False
    return all(0 <= at <= side - n for at, n, side in zip(piece.origin, shape[1::-1], photo.size, strict=True))


def _is_grid(grid: Pair) -> bool:
    return min(grid) >= 0 and max(grid) <= MAX_PIECES and grid[0] * grid[1] <= MOST_CELLS


def _is_corners(corners: Points) -> bool:
    return len(corners) == 4 and all(abs(value) < FURTHEST_PX for corner in corners for value in corner)
