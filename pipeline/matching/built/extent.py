"""Which cells a placed group fills.

The card map loses faint cuts in a busy print, and overlooks a small hole. The picture mends both.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from models.arrays import Array, Points
from pipeline.board import STEPS, Cell, Grid
from pipeline.core.lattice import Lattice, centres_of, warped
from pipeline.geometry.cover import FILLED, Cover
from pipeline.geometry.warps import refitted
from pipeline.matching.built.comparison import CellFit
from pipeline.matching.settings import MATCHING

CompareCells = Callable[[Array, Sequence[Cell]], list[CellFit]]  # under a perspective, at these cells


def anchored(to_photo: Array, cells: Points, seen: Points) -> tuple[Array, Array]:
    """The perspective through the members that agree with it, and which those are.

    `cells` are where the picture puts them. A lattice that slipped a row across a wide group is mended from the part
    that was right, outwards.
    """
    start = to_photo
    agreed = np.zeros(len(cells), bool)
    while True:
        misses = np.linalg.norm(warped(np.linalg.inv(to_photo), seen) - cells, axis=1)
        fitting = ~agreed & (misses < MATCHING.in_cell)
        if not fitting.any():
            return to_photo, agreed
        agreed |= fitting
        to_photo = refitted(start, cells[agreed], seen[agreed])


def true_extent(start: Lattice, cover: Cover, compare: CompareCells, free: Array) -> tuple[Lattice, set[Cell]]:
    """Grown from the cells of `start` and cleared of holes; and those of its cells that show their print.

    `free` is as for `voted`.
    """
    grid = Grid(*free.shape)
    fits = dict[Cell, CellFit]()
    ties = {
        cell: (centre, start.in_photo(centre))
        for cell, centre in zip(start.cells, centres_of(start.cells), strict=True)
    }
    to_photo = start.to_photo
    filled = set[Cell]()
    for _ in range(MATCHING.growth_passes):
        fits = {cell: fit for cell, fit in fits.items() if fit.shows_print}
        filled &= fits.keys()
        ties = {cell: tie for cell, tie in ties.items() if cell in fits or not _beside([cell]) & filled}
        frontier = sorted({*start.cells, *_beside(filled)} - fits.keys())
        while frontier:
            fits.update(zip(frontier, compare(to_photo, frontier), strict=True))
            centres = centres_of(frontier)
            for cell, seen, share in zip(
                frontier, warped(to_photo, centres), cover.of_cells(to_photo, centres), strict=True
            ):
                if fits[cell].shows_print:
                    ties[cell] = fits[cell].place, seen
                if grid.holds(*cell) and (fits[cell].shows_print or share > FILLED):
                    filled.add(cell)
            to_photo = refitted(to_photo, *map(np.array, zip(*ties.values(), strict=True)))
            frontier = sorted(_beside(filled) - fits.keys())
    shown = {cell for cell in filled if fits[cell].shows_print}
    doubted = sorted(cell for cell in fits.keys() - shown if grid.holds(*cell))
    odds = MATCHING.card_odds * (cover.of_cells(to_photo, centres_of(doubted)) - FILLED)
    odds += [free[cell] + _odds_by_fit(cell, fits, filled) for cell in doubted]
    return Lattice(tuple(sorted({*shown, *compress(doubted, odds > 0)})), to_photo), shown


def _odds_by_fit(cell: Cell, fits: Mapping[Cell, CellFit], filled: set[Cell]) -> float:
    """That a cell which does not show its print is filled all the same, as under glare, a logo or a plain sky."""
    own = fits[cell]
    near = [fits[other] for other in _nearest(cell, filled - {cell})]
    if not near:
        return 0.0
    alike = [fit.shows_print for fit in near if fit.printed_texture < 1.2 * own.printed_texture]
    odds = (
        MATCHING.faint_print_odds * (own.strength - MATCHING.bare_table_strength)
        if own.strength > MATCHING.bare_table_strength
        else MATCHING.no_print_odds * sum(alike) / (len(alike) + 1)
    )
    if bare := _nearest(cell, fits.keys() - filled):
        table = np.median([fits[other].colour for other in bare], axis=0)
        printed = own.printed_colour + np.median([fit.colour - fit.printed_colour for fit in near], axis=0)
        from_table, from_print = np.log1p(
            np.square(own.colour - [table, printed]).sum(axis=1) / MATCHING.table_colour_spread**2
        )
        odds += MATCHING.table_colour_odds * (from_table - from_print)
    return float(odds)


def _nearest(cell: Cell, others: Collection[Cell]) -> list[Cell]:
    return sorted(others, key=lambda other: ((other[0] - cell[0]) ** 2 + (other[1] - cell[1]) ** 2, other))[
        : MATCHING.nearby_cells
    ]


def _beside(cells: Collection[Cell]) -> set[Cell]:
    return {(row + down, col + across) for row, col in cells for down, across in STEPS}
