from dataclasses import replace

import numpy as np
import pytest

from pipeline.board import Grid, Spot
from pipeline.core.evidence import sparse_evidence, sparse_seams
from pipeline.core.table import UnreadCard
from pipeline.hints import Hints
from pipeline.images import decode, photo_from_pixels
from pipeline.notes import Kind, Note
from pipeline.puzzle import Aside, SecondShot
from tests.made_up import group_of


@pytest.fixture(scope="session")
def full_puzzle(make_true_puzzle):
    """Small, and with something in every field."""
    puzzle = make_true_puzzle((2, 3), piece_px=24, aspect=1.1)
    rng, count = np.random.default_rng(0), len(puzzle.pieces)
    seams = rng.normal(size=(count, 4, count, 4)).astype(np.float32)
    seams[0, 0] = -np.inf
    spots = {i: spot for i, spot in puzzle.board.spots.items() if i != 6} | {5: Spot(0, 0, 3, island=1)}
    photo, rings = photo_from_pixels(decode(puzzle.photos[0]), "стол 桌子.jpg"), [p.outline for p in puzzle.pieces]
    return replace(
        puzzle,
        photos=(replace(photo, past=True),),
        hints=replace(puzzle.hints, corners=puzzle.corners, piece_count=6, gap=2, turned=True),
        pieces=(replace(puzzle.pieces[0], crop=255 - puzzle.pieces[0].crop, back=0.25), *puzzle.pieces[1:]),
        evidence=replace(
            sparse_evidence(puzzle.evidence.ids, Grid(3, 3), rng.normal(size=(count, 3, 3, 4))),  # PuzLM's least grid
            seams=sparse_seams(seams),
            flat=rng.normal(size=(count, 4)),
            tokens=rng.integers(4096, size=(count, 8, 12)),
            features=rng.integers(-127, 128, (count, 8, 16, 768), np.int8),
            gap=0.25,
            parts=(puzzle.evidence.ids[:4], puzzle.evidence.ids[4:]),
            upright=True,
            source="digest",
            grid_chance=0.5,
            stray=np.linspace(-9, 2, count),
        ),
        board=replace(
            puzzle.board,
            spots=spots,
            confidence={i: rng.random(dtype=np.float32) for i in spots},
            pins=frozenset({1, np.int64(6)}),
            bans=frozenset({(2, 0, 0)}),
            laid=frozenset({3}),
            turn=1,
            parked={5: (-1, 4)},
            marks={(1, 2): True, (0, 1): False},
        ),
        aside={6: Aside.STRAY},
        stages=("YOLO", "crops"),
        advice=(
            Note(Kind.OTHER_COUNT, {"rows": 3, "cols": 2, "cells": 6, "given": 9}, None, Hints(grid=(3, 2)), "mirror"),
            Note.about(photo, Kind.BLURRED),
        ),
        groups=(
            group_of(2, photo.id, (rings[0], rings[1][::2]), number=2, placed=True, confidence=0.5, centres=rings[0]),
            group_of(40, photo.id, (rings[2].astype(np.int32),), (np.float32(1.5), 2.0), number=3, pinned=True),
        ),
        unread=(UnreadCard(photo.id, (rings[3],)),),
        second_shots={6: SecondShot(2, 3)},
        highest_piece_id=9,
        highest_group_id=5,
        no_spoilers=True,
        edited=True,
    )
