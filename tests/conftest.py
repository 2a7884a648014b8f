import os
from dataclasses import replace
from importlib.resources import files

import cv2
import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.device_choice import use_device
from models.scenes import render_scene
from pipeline.board import Board, Grid, Spot
from pipeline.core.evidence import Evidence, sparse_evidence
from pipeline.core.table import UnreadCard
from pipeline.geometry.shape import make_piece
from pipeline.hints import Hints
from pipeline.identity.removal import link_second_shots
from pipeline.images import decode, load_pixels, photo_from_pixels
from pipeline.puzzle import Puzzle
from tests.made_up import group_of, said

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where that platform has no fonts, and draws a wide box for each letter
    os.environ.setdefault("QT_QPA_FONTDIR", str(files("matplotlib") / "mpl-data/fonts/ttf"))


def build_true_puzzle(grid=(3, 4), seed=0, *, piece_px=60, cells=None, tiles=False, aspect=1.0, picture=None):
    """A solved puzzle made from a rendered scene's answers, with no network; its evidence favours the truth."""
    rows, cols = grid
    picture = load_pixels(SAMPLE_PICTURE) if picture is None else picture
    picture = cv2.resize(picture, (round(cols * piece_px * aspect), rows * piece_px), interpolation=cv2.INTER_AREA)
    scene = render_scene(picture, grid, seed, piece_px=piece_px, cells=cells, tiles=tiles)
    pieces = tuple(make_piece(scene.photo, t.outline, t.corners, i, 0) for i, t in enumerate(scene.pieces, 1))
    spots = {
        piece.id: Spot(true.row, true.col, round((true.rotation + piece.tilt) / 90) % 4)
        for piece, true in zip(pieces, scene.pieces, strict=True)
    }
    placement = np.random.default_rng(seed).normal(-6, 1, (len(pieces), rows, cols, 4)).astype(np.float32)
    for index, spot in enumerate(spots.values()):
        placement[index, spot.row, spot.col, spot.turn] = 6
    height, width = picture.shape[:2]
    puzzle = Puzzle(
        photos=(photo_from_pixels(scene.photo, "photo.jpg"),),
        picture=photo_from_pixels(picture, "picture.jpg"),
        hints=Hints(grid=Grid(rows, cols)),
        pieces=pieces,
        corners=((0.0, 0.0), (float(width), 0.0), (float(width), float(height)), (0.0, float(height))),
        cell_aspect=aspect,
        evidence=sparse_evidence(tuple(spots), Grid(rows, cols), placement),
    )
    return replace(puzzle, board=Board(Grid(rows, cols), spots, dict.fromkeys(spots, 0.99)))


def with_photo_turned(puzzle):
    """The same true puzzle, had its one photo been turned a quarter clockwise."""
    pixels, pieces, spots = cv2.rotate(decode(puzzle.photos[0]), cv2.ROTATE_90_CLOCKWISE), [], {}
    for piece in puzzle.pieces:
        outline, corners = (p[:, ::-1] * (-1, 1) + (pixels.shape[1] - 1, 0) for p in (piece.outline, piece.corners))
        pieces.append(make_piece(pixels, outline, corners, piece.id, 0))
        spot = puzzle.board.spots[piece.id]
        spots[piece.id] = spot._replace(turn=round((piece.rotation(spot.turn) - 90 + pieces[-1].tilt) / 90) % 4)
    photos, board = (photo_from_pixels(pixels, "turned.jpg"),), replace(puzzle.board, spots=spots)
    return replace(puzzle, photos=photos, pieces=tuple(pieces), evidence=Evidence(), board=board)


@pytest.fixture(autouse=True)
def device_put_back():
    """The choice lasts as long as the process."""
    yield
    use_device("auto")


@pytest.fixture(scope="session")
def make_true_puzzle():
    return build_true_puzzle


@pytest.fixture(scope="session")
def true_puzzle():
    return build_true_puzzle()


def ring(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


@pytest.fixture(scope="session")
def no_loose_pieces():
    """A grey photo of 900 by 600, with a joined frame on the left and a heap that runs off the right edge."""
    photo = photo_from_pixels(np.full((600, 900, 3), 128, np.uint8), "table.png")
    frame = group_of(40, photo.id, (ring(50, 100, 450, 500), ring(130, 180, 370, 420)), (250.0, 300.0))
    heap = UnreadCard(photo.id, (ring(550.5, 150, 905, 450),))
    advice = (said("Spread out the heap in table.png.", photo),)
    return Puzzle(photos=(photo,), groups=(frame,), unread=(heap,), advice=advice)


@pytest.fixture(scope="session")
def later_shots():
    """Two closer photos of some of the pieces of `shot_twice`, with the camera held another way up for each."""
    first = build_true_puzzle(piece_px=110, cells=[(1, 1), (1, 2)])
    second = build_true_puzzle(piece_px=130, cells=[(1, 1)])
    return [with_photo_turned(first), with_photo_turned(with_photo_turned(with_photo_turned(second)))]


@pytest.fixture(scope="session")
def shot_twice(later_shots):
    """A solved puzzle of 12, with the second shots 13 and 15 of piece 6, and 14 of piece 7."""
    puzzle = build_true_puzzle(piece_px=90)
    for shot in later_shots:
        photo, first = len(puzzle.photos), puzzle.next_piece_id
        pieces = [replace(piece, id=i, photo=photo) for i, piece in enumerate(shot.pieces, first)]
        puzzle = replace(puzzle, photos=puzzle.photos + shot.photos, pieces=(*puzzle.pieces, *pieces))
    board = replace(puzzle.board, pins=frozenset({6}), laid=frozenset({1, 6}), bans=frozenset({(7, 0, 0)}))
    return link_second_shots(replace(puzzle, board=board))
