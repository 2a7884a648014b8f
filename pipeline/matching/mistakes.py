"""What the fit to the picture says that the person may have got wrong."""

import math
from collections.abc import Collection
from dataclasses import replace

from pipeline.board import SURE, Board
from pipeline.hints import Hints
from pipeline.matching.belonging import are_plain
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.settings import MATCHING
from pipeline.notes import Kind, Note, given_in


def mistakes_noted(where: Registration, hints: Hints) -> list[Note]:
    notes: list[Note] = []
    if where.frame.is_mirrored:
        notes += mirroring_noted(hints)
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
        notes.append(Note(Kind.DOUBTFUL_GRID, given_in(hints)))
    return notes


def mirroring_noted(hints: Hints) -> tuple[Note, ...]:
    """Nothing tells a mirrored picture from mirrored photos, so each gets its cure."""
    return (
        Note(Kind.MIRRORED, hints=hints, picture="mirror"),
        Note(Kind.MIRRORED_PHOTOS, hints=hints, picture="mirror photos"),
    )


def not_found_noted(patches: Patches, hints: Hints) -> Note:
    """Why these pieces were not found in the picture."""
    kind = Kind.TOO_PLAIN if are_plain(patches) else Kind.OTHER_PICTURE if can_deny(patches) else Kind.TOO_FEW
    return Note(kind, given_in(hints), hints=replace(hints, corners=None), picture="drop")


def can_deny(patches: Patches) -> bool:
    """Whether so many clear prints would have been found in their own picture."""
    return len(patches) >= MATCHING.fewest_to_deny and not are_plain(patches)


def moves_noted(before: Board, after: Board, piece_ids: Collection[int]) -> list[Note]:
    """After more pieces were added. Only `piece_ids` are still there."""
    count = sum(before.is_sure(i) and after.spots.get(i) != spot for i, spot in before.spots.items() if i in piece_ids)
    kind = Kind.MOVED if after.grid == before.grid else Kind.MOVED_BY_GRID
    return [Note(kind, {"count": count, **after.grid._asdict()})] if count else []
