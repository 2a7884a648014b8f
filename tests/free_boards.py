"""The solved honeycomb, altered into the boards that the views and exports must cope with."""

from dataclasses import replace
from functools import cache

from PIL import Image

from assets import SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline import edits, reassemble, remove_piece
from pipeline.images import load_pixels
from tests.free_cuts import solved_honeycomb

INNER = 10  # a piece with neighbours all round
CORNER = 1
LAST_COURSE = (17, 18, 19, 20)


def without_picture(puzzle):
    cut = replace(puzzle.evidence.free, picture=None)
    return replace(puzzle, picture=None, corners=None, evidence=replace(puzzle.evidence, free=cut))


@cache
def whole(with_picture=True):
    return solved_honeycomb() if with_picture else without_picture(solved_honeycomb())


def set_aside(puzzle, *piece_ids):
    return replace(puzzle, board=edits.to_tray(puzzle.board, piece_ids))


def lacking(puzzle, piece_id):
    return reassemble(remove_piece(puzzle, piece_id))


def turned(puzzle, turns=1):
    return replace(puzzle, board=edits.turn_board(puzzle.board, turns))


def with_island():
    """No picture, and the last course lies apart."""
    puzzle = whole(with_picture=False)
    places = {i: place._replace(island=int(i in LAST_COURSE)) for i, place in puzzle.board.places.items()}
    return replace(puzzle, board=replace(puzzle.board, places=places))


def doubting(puzzle, **chances):
    """Such as `doubting(puzzle, p7=0.5)`."""
    changed = {int(name[1:]): chance for name, chance in chances.items()}
    return replace(puzzle, board=replace(puzzle.board, confidence={**puzzle.board.confidence, **changed}))


def close_up(path, *cells, picture=None):
    """Of the sample's picture, cut in six rows by six columns."""
    picture = load_pixels(SAMPLE_PICTURE) if picture is None else picture
    Image.fromarray(render_scene(picture, (6, 6), 7, piece_px=200, cells=list(cells)).photo).save(path, quality=92)
    return path
