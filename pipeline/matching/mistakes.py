"""What the fit to the picture says that the person may have got wrong."""

import math
from collections.abc import Collection
from dataclasses import replace

from pipeline.board import SURE, Board
from pipeline.hints import Hints
from pipeline.matching.frame import Registration
from pipeline.matching.settings import MATCHING
from pipeline.notes import Kind, Note


def mistakes_noted(where: Registration, hints: Hints) -> list[Note]:
    notes = []
    if where.frame.is_mirrored:
        notes.append(Note(Kind.MIRRORED, hints=hints, picture="mirror"))
    if not where.recognised:
        notes.append(Note(Kind.DOUBTFUL_PICTURE))
    grid = where.rather or where.grid
    if hints.grid:
        values = {**grid._asdict(), "given_rows": hints.grid.rows, "given_cols": hints.grid.cols}
        if where.rather:
            return [*notes, Note(Kind.OTHER_GRID, values, hints=replace(hints, grid=where.rather))]
        if hints.grid != grid:
            notes.append(Note(Kind.TURNED_GRID, values))
    elif hints.piece_count and abs(math.log(grid.cell_count / hints.piece_count)) > math.log(
        MATCHING.wrong_count_ratio
    ):
        values = {**grid._asdict(), "cells": grid.cell_count, "given": hints.piece_count}
        notes.append(Note(Kind.OTHER_COUNT, values, hints=replace(hints, piece_count=grid.cell_count)))
    if where.doubt > 1 - SURE:
        notes.append(Note(Kind.DOUBTFUL_GRID))
    return notes


def moves_noted(before: Board, after: Board, piece_ids: Collection[int]) -> list[Note]:
    """After more pieces were added. Only `piece_ids` are still there."""
    count = sum(before.is_sure(i) and after.spots.get(i) != spot for i, spot in before.spots.items() if i in piece_ids)
    kind = Kind.MOVED if after.grid == before.grid else Kind.MOVED_BY_GRID
    return [Note(kind, {"count": count, **after.grid._asdict()})] if count else []
