"""What the open sides of the built work say about the pieces that go beside them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from models.arrays import Array, Points
from pipeline.board import STEPS, Cell, Grid
from pipeline.core.evidence import Evidence, rounded
from pipeline.core.table import Group, Photo, Table
from pipeline.geometry.cover import Cover
from pipeline.matching.settings import MATCHING
from pipeline.piece import Piece
from pipeline.rendering.groups import card_of
from pipeline.rendering.holes import trace_open_sides
from pipeline.rendering.view import View
from pipeline.system.job import Job

STAGE = "Tracing the gaps"
# Points on both banks of a top side that runs from 0 to 1. The imaginary part is the depth into the piece.
STRIP = (np.linspace(0.2, 0.8, 9) + 1j * np.outer([-1, 1], np.linspace(0.08, 0.28, 4)).reshape(-1, 1)).ravel()
MIDDLE = 0.5 + 0.5j

Gaps = dict[tuple[Cell, int], Array]  # by open cell and direction: which points of the strip the built work covers


def trace_gaps(table: Table, grid: Grid, cell_aspect: float, filled: Collection[Cell], job: Job) -> Gaps:
    gaps: Gaps = {}
    for group in table.groups:
        if group.placed:
            gaps.update(gaps_of(group, table.photo_of(group), grid, cell_aspect, filled, job))
    return gaps


def gap_odds(gaps: Gaps, pieces: Collection[Piece]) -> Array:
    """(pieces, side, gaps) log-odds that a side meets each."""
    own = np.array([_strips(piece) for piece in pieces])
    built = np.array([*gaps.values()], np.float32).T
    misfit = (own @ built + (1 - own) @ (1 - built)) / len(STRIP)
    odds = (MATCHING.gap_misfit_odds * (misfit - MATCHING.usual_gap_misfit)).clip(*MATCHING.gap_odds_range)
    # A gap that was traced badly suits no side, and must not turn them all away.
    return odds - np.log((np.exp(odds).sum(axis=(0, 1)) + 8) / (4 * len(pieces) + 8))


def with_gap_odds(evidence: Evidence, pieces: Mapping[int, Piece], gaps: Gaps, settled: Collection[int]) -> Evidence:
    """The odds of `settled` pieces hold those of an earlier solve's gaps already."""
    if not gaps or evidence.placement is None or evidence.grid is None:
        return evidence
    table = evidence.placement
    by_gap = gap_odds(gaps, [pieces[i] for i in evidence.ids])
    gap_at = np.full((*evidence.grid, 4), -1)
    for number, (cell, direction) in enumerate(gaps):
        gap_at[*cell, direction] = number
    rows = table.rows()
    cells, turns = np.divmod(table.columns, 4)
    gap = gap_at.reshape(-1, 4)[cells]
    sides = (np.arange(4) - turns[:, None]) % 4
    gain = (by_gap[rows[:, None], sides, gap] * (gap >= 0)).sum(axis=1) * ~np.isin(evidence.ids, list(settled))[rows]
    placement = replace(table, odds=table.odds + rounded(gain).astype(np.float32))
    return replace(evidence, placement=placement)


def gaps_of(
    group: Group, photo: Photo, grid: Grid, cell_aspect: float, filled: Collection[Cell], job: Job
) -> Iterator[tuple[tuple[Cell, int], Array]]:
    cells = set(group.lattice.cells)
    open_sides = [
        (hole, direction)
        for row, col in group.lattice.cells
        for direction, (down, across) in enumerate(STEPS)
        if (hole := (row - down, col - across)) not in cells and hole not in filled
        if not group.placed or grid.holds(*hole)
    ]
    if not open_sides:
        return
    low = np.array(group.lattice.top_left[::-1], float) - 2
    view = View.between(low, low + 4 + group.lattice.extent[::-1], MATCHING.gap_cell_px, cell_aspect)
    pixels = view.flatten(photo, group.lattice.to_photo)
    card = card_of(group, grid, view)
    for hole in sorted({hole for hole, _ in open_sides}):
        job.report(STAGE)
        trace_open_sides(card, pixels, view, cells, {hole})
    points = view.in_pixels(beside_gaps(open_sides, STRIP)).round().astype(int)
    yield from zip(open_sides, card[points[..., 1], points[..., 0]], strict=True)


def beside_gaps(gaps: Iterable[tuple[Cell, int]], points: Array) -> Points:
    """(gaps, ..., 2) in cells: points of a top side, as in STRIP, for a piece that lay in each gap."""
    about_middle = points - MIDDLE
    places = np.array([complex(col, row) + MIDDLE + about_middle * 1j**direction for (row, col), direction in gaps])
    return np.stack([places.real, places.imag], axis=-1)


def beside_sides(piece: Piece, points: Array) -> Points:
    """(side, ..., 2) in its photo: the same for each side of a piece."""
    corners = piece.corners @ np.array([1, 1j])
    chords = np.roll(corners, -1) - corners
    inwards = 1j * chords / np.abs(chords) * np.tile(piece.body[::-1], 2)
    places = np.tensordot(np.c_[corners, chords, inwards], [np.ones(points.shape), points.real, points.imag], 1)
    return np.stack([places.real, places.imag], axis=-1)


def _strips(piece: Piece) -> Array:
    """(side, points): 1 on the piece."""
    return Cover([piece.outline]).at(beside_sides(piece, STRIP)).astype(np.float32)
