"""A rendered table, on which a test lays what it needs."""

from dataclasses import replace

import cv2
import numpy as np

import pipeline
from assets import SAMPLE_PICTURE
from models.card import Card
from models.scenes import cut_puzzle
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import filled, turning
from models.scenes.cutouts import Cutout
from models.scenes.table import Table
from pipeline.images import load_pixels, photo_from_pixels

PX, ROWS, COLS = 70, 6, 8
SIZE = 1100, 800
GREEN = np.array([70, 130, 95])


class Laying:
    def __init__(self, ground=None, seed=2):
        self.rng = np.random.default_rng(seed)
        self.cut = cut_puzzle(self.rng, ROWS, COLS)
        self.art = cv2.resize(load_pixels(SAMPLE_PICTURE), (COLS * PX, ROWS * PX), interpolation=cv2.INTER_AREA)
        self.table = Table(self.rng, filled(SIZE, GREEN) if ground is None else ground, PX)

    def loose(self, places, finish=None, art=None, face_down=False, **options):
        for place in places:
            cell, turn = (self.rng.integers(ROWS), self.rng.integers(COLS)), turning(self.rng.uniform(0, 360))
            piece = replace(Cutout.of_cell(self.cut, cell, self.art if art is None else art), face_down=face_down)
            self.table.lay_piece(piece, turn, np.array(place), finish or Finish(), **options)
        return self

    def joined(self, cells, corner, finish=None):
        outlines = [self.cut.outline(*cell) * PX for cell in cells]
        self.table.lay(outlines, self.art, np.column_stack([np.eye(2), corner]), finish or Finish(), Card.JOINED)
        return self

    def photo(self):
        return photograph(self.rng, self.table.canvas, 0.3)

    def found(self):
        return found_in(self.photo())

    def all_and_only_in(self, puzzle):
        true = np.array([piece.centre for piece in self.table.pieces])
        found = np.array([piece.center for piece in puzzle.pieces])
        return len(found) == len(true) and np.linalg.norm(true[:, None] - found, axis=2).min(axis=1).max() < PX / 4


def found_in(photo):
    return pipeline.add_photos(pipeline.Puzzle(), [photo_from_pixels(photo, "table.png")])


def rows_of(across, down, pitch=2.0, corner=(110, 110)):
    return [np.add(corner, np.array([x, y]) * pitch * PX) for y, x in np.ndindex(down, across)]
