"""A puzzle in progress, rendered; and the same as a solved value, made from the answers with no network."""

from dataclasses import replace

import cv2
import numpy as np

from assets import SAMPLE_PICTURE
from models.card import Card
from models.scenes.progress import render_progress
from pipeline.board import Board, Grid, Spot
from pipeline.core.evidence import sparse_evidence
from pipeline.core.lattice import Lattice, centres_of
from pipeline.core.table import Group
from pipeline.geometry.shape import make_piece
from pipeline.images import load_pixels, photo_from_pixels
from pipeline.puzzle import Puzzle

GRID = Grid(5, 6)
CELLS = list(np.ndindex(GRID))
FRAME = [(row, col) for row, col in CELLS if row in (0, 4) or col in (0, 5)]
PAIR = [(2, 2), (2, 3)]


def picture():
    return cv2.resize(load_pixels(SAMPLE_PICTURE), (900, 750), interpolation=cv2.INTER_AREA)


def table(built=(FRAME, PAIR), missing=(), piece_px=70):
    loose = [cell for cell in CELLS if not any(cell in cells for cells in (*built, missing))]
    return render_progress(picture(), GRID, 0, built, loose, piece_px=piece_px)


def half_built(built=(FRAME, PAIR), missing=(), unplaced=()):
    """`unplaced` holds the ids, from 1, of groups whose place is unknown."""
    progress = table(built, missing)
    scene = progress.scene
    photo = photo_from_pixels(scene.photo, "table.jpg")
    pieces = tuple(make_piece(scene.photo, t.outline, t.corners, i, 0) for i, t in enumerate(scene.pieces, 1))
    placement, spots = np.random.default_rng(0).normal(-6, 1, (len(pieces), *GRID, 4)), {}
    for piece, true in zip(pieces, scene.pieces, strict=True):
        spots[piece.id] = Spot(true.row, true.col, round((true.rotation + piece.tilt) / 90) % 4)
        placement[piece.id - 1, *spots[piece.id][:3]] = 6
    groups = []
    for number, (cells, to_photo) in enumerate(zip(built, progress.to_photo, strict=True), 1):
        own = ((scene.top == number) & (scene.card == Card.JOINED)).astype(np.uint8)
        rings = sorted(cv2.findContours(own, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)[::-1]
        outlines = tuple(ring[:, 0].astype(np.float32) for ring in rings if cv2.contourArea(ring) > 500)
        lattice = Lattice(tuple(sorted(cells)), to_photo)
        centres = lattice.in_photo(centres_of(cells))
        group = Group(number, photo.id, outlines, tuple(centres.mean(axis=0).tolist()), lattice, centres, True, 0.99)
        lost = replace(group, lattice=lattice.moved((0, 0)), placed=False, confidence=0.0)
        groups.append(lost if number in unplaced else group)
    return Puzzle(
        photos=(photo,),
        picture=photo_from_pixels(picture(), "picture.jpg"),
        pieces=pieces,
        groups=tuple(groups),
        corners=((0.0, 0.0), (900.0, 0.0), (900.0, 750.0), (0.0, 750.0)),
        evidence=sparse_evidence(tuple(spots), GRID, placement.astype(np.float32)),
        board=Board(GRID, spots, dict.fromkeys(spots, 0.99)),
    )


def updated(puzzle, laid=(), unseen=()):
    """As if the table had been photographed again, and those pieces were no longer loose on it."""
    (photo,) = puzzle.photos
    photos = replace(photo, past=True), replace(photo, name="later.jpg", id="later")
    pieces = tuple(replace(piece, photo=int(piece.id not in (*laid, *unseen))) for piece in puzzle.pieces)
    return replace(puzzle, photos=photos, pieces=pieces, board=replace(puzzle.board, laid=frozenset(laid)))


def as_found(built=(FRAME, PAIR), missing=()):
    """As `add_photos` would leave it: nothing has a place."""
    puzzle = half_built(built, missing, unplaced=range(len(built) + 1))
    return Puzzle(puzzle.photos, puzzle.picture, pieces=puzzle.pieces, groups=puzzle.groups)


def with_photos_of(puzzle, other):
    """As if the photos of `other` had been added."""
    first, names = len(puzzle.photos), {photo.id: f"{photo.id}-{puzzle.next_group_id}" for photo in other.photos}
    pieces = (replace(p, id=i, photo=first + p.photo) for i, p in enumerate(other.pieces, puzzle.next_piece_id))
    groups = (replace(g, id=i, photo_id=names[g.photo_id]) for i, g in enumerate(other.groups, puzzle.next_group_id))
    photos = (replace(photo, id=names[photo.id]) for photo in other.photos)
    return replace(
        puzzle, photos=(*puzzle.photos, *photos), pieces=(*puzzle.pieces, *pieces), groups=(*puzzle.groups, *groups)
    )


def cells_of(puzzle, pieces=None):
    return {piece.id: puzzle.board.spots[piece.id][:2] for piece in pieces or puzzle.on_table}
