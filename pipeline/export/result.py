"""The JSON result file. Rows and columns count from 0, and ignore how the person has turned the board."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from models.arrays import Array
from pipeline import lazy
from pipeline.board import Spot
from pipeline.core.lattice import warped
from pipeline.core.layout import Site
from pipeline.core.table import Group, Photo, UnreadCard
from pipeline.export.regions import Rect
from pipeline.notes import Remedy
from pipeline.piece import BLANK, FLAT, TAB, Box, Piece
from pipeline.puzzle import Puzzle
from pipeline.rendering.view import picture_warp
from pipeline.system.disk import replacing

ALTERNATIVES = 3
IN_TRAY: dict[str, Any] = {
    **dict.fromkeys(("row", "col", "island", "rotation")),
    "confidence": 0.0,
    **dict.fromkeys(("position", "picture_point")),
}
KIND_NAMES = {FLAT: "flat", TAB: "tab", BLANK: "blank"}


def export_json(puzzle: Puzzle, path: Path) -> None:
    board = puzzle.board
    to_picture = picture_warp(puzzle)
    fields = {
        "cut": "free" if puzzle.is_free_cut else "grid",
        "grid": board.grid,
        "board_turn": 90 * board.turn,
        "picture_corners": puzzle.corners and [_point(corner) for corner in puzzle.corners],
        "empty_cells": puzzle.empty_cells(),
        "laid": sorted(board.laid),
        "unseen": puzzle.unseen,
        "remedies": [_remedy(remedy) for remedy in puzzle.remedies],
        "groups": [_group(puzzle, group) | _group_place(group) for group in puzzle.groups],
    }
    pieces = [_found(puzzle, piece) | _placed(puzzle, piece, to_picture) for piece in puzzle.on_table]
    _write(puzzle, fields, pieces, path)


def export_detections(puzzle: Puzzle, path: Path) -> None:
    """Only where each piece lies, and its shape."""
    fields = {"groups": [_group(puzzle, group) for group in puzzle.groups]}
    _write(puzzle, fields, [_found(puzzle, piece) for piece in puzzle.on_table], path)


def _listed_as(puzzle: Puzzle, index: int) -> int | None:
    """A photo's index in the result, which lists only those of the table as it is now."""
    return None if puzzle.photos[index].past else sum(not photo.past for photo in puzzle.photos[:index])


def _point(point: Iterable[float]) -> list[float]:
    return [round(float(value), 1) for value in point]


def _chance(chance: float) -> float:
    return int(chance * 10_000 + 1e-6) / 10_000  # downwards, so that no piece becomes sure by rounding


def _found(puzzle: Puzzle, piece: Piece) -> dict[str, Any]:
    top_first = piece.with_first_side(-round(piece.tilt / 90))  # a piece keeps its side 0 from its first photo
    return {
        "id": piece.id,
        "photo": _listed_as(puzzle, piece.photo),
        "center": _point(puzzle.layout.centre(piece)),
        "box": _within(piece.box, puzzle.photos[piece.photo]),
        "tilt": None if puzzle.is_free_cut else round(top_first.tilt, 1),
        "sides": None if puzzle.is_free_cut else [KIND_NAMES[kind] for kind in top_first.kinds.argmax(axis=1)],
        "aside": None if piece.id in puzzle.board.placed else puzzle.aside.get(piece.id),
        "same_as": puzzle.same_as(piece.id),
    }


def _group(puzzle: Puzzle, group: Group) -> dict[str, Any]:
    photo = _listed_as(puzzle, puzzle.photo_index(group.photo_id))
    return {"id": group.id, "photo": photo, "center": _point(group.center), "count": group.count}


def _group_place(group: Group) -> dict[str, Any]:
    if not group.placed:
        return {"island": None, "cells": None, "rotation": None, "confidence": 0.0}
    rotation = round(group.lattice.rotation, 1)
    return {"island": 0, "cells": group.cells, "rotation": rotation, "confidence": _chance(group.confidence)}


def _remedy(remedy: Remedy) -> dict[str, Any]:
    hints = remedy.hints
    return {
        "note": remedy.note,
        "verb": remedy.verb,
        "picture": remedy.picture,
        "grid": hints.grid,
        "piece_count": hints.piece_count,
        "picture_corners": hints.corners and [_point(corner) for corner in hints.corners],
    }


def _unread(puzzle: Puzzle, card: UnreadCard) -> dict[str, Any]:
    photo = puzzle.photo_index(card.photo_id)
    left, top, right, bottom = Rect.around(np.concatenate(card.outlines))
    box = math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
    return {"photo": _listed_as(puzzle, photo), "box": _within(box, puzzle.photos[photo])}


def _within(box: Box, photo: Photo) -> Box:
    x0, y0, x1, y1 = box
    width, height = photo.size
    return max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)


def _placed(puzzle: Puzzle, piece: Piece, to_picture: Array | None) -> dict[str, Any]:
    board = puzzle.board
    own = puzzle.layout.sites.get(piece.id)
    others = [
        _site(puzzle, piece, site, chance, to_picture)
        for site, chance in lazy.alternatives(puzzle, piece.id, ALTERNATIVES + 1)
        if site != own
    ]
    placed = _site(puzzle, piece, own, board.confidence.get(piece.id, 0), to_picture) if own else IN_TRAY
    return placed | {
        "pinned": piece.id in board.pins,
        "laid": piece.id in board.laid,
        "sure_in_picture": bool(placed["picture_point"] and puzzle.is_sure_in_picture(piece.id)),
        "alternatives": others[:ALTERNATIVES],
    }


def _site(puzzle: Puzzle, piece: Piece, site: Site, chance: float, to_picture: Array | None) -> dict[str, Any]:
    pose = puzzle.layout.pose(piece, site)
    row, col = site.row_col if isinstance(site, Spot) else (None, None)
    point = np.array([pose.x, pose.y])
    return {
        "row": row,
        "col": col,
        "island": site.island,
        "rotation": round(pose.rotation % 360, 1) % 360,
        "confidence": _chance(chance),
        "position": (point - puzzle.layout.offset(site.island)).round(3).tolist(),
        "picture_point": None if to_picture is None or site.island else _point(warped(to_picture, point)),
    }


def _write(puzzle: Puzzle, fields: dict[str, Any], pieces: list[dict[str, Any]], path: Path) -> None:
    """A line for each field and each piece, which suits both reading and diffing. ASCII suits every reader."""

    def text(value: object) -> str:
        return json.dumps(value, allow_nan=False, default=lambda number: number.item())

    fields = fields | {
        "photos": [photo.name for photo in puzzle.photos if not photo.past],
        "count": puzzle.count,
        "stages": puzzle.stages,
        "notes": puzzle.notes,
        "unread": [area for card in puzzle.unread if (area := _unread(puzzle, card))["photo"] is not None],
    }
    head = "".join(f" {text(name)}: {text(value)},\n" for name, value in fields.items())
    body = ",\n".join(f"  {text(piece)}" for piece in pieces)
    with replacing(path) as file:
        file.write(f'{{\n{head} "pieces": [\n{body}\n ]\n}}\n'.encode())
