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


def true_extent(
    start: Lattice, cover: Cover, compare: CompareCells, free: Array, centres: Points | None = None
) -> tuple[Lattice, set[Cell]]:
    """Grown from the cells of `start` and cleared of holes; and those of its cells that show their print.

    `free` is as for `voted`. `centres` are those of the pieces whose cuts show, in the photo.
    """
    growth = _Growth(start, cover, compare, free, np.zeros((0, 2)) if centres is None else centres)
    for _ in range(MATCHING.growth_passes):
        growth.restart()
    # Plain card that the detector missed shows only by its colour, and leads on to more.
    rim = growth.rim
    while found := growth.likely(rim):
        known = set(growth.fits)
        growth.filled.update(found)
        growth.spread(_beside(found))
        rim = growth.rim - known
    shown = {cell for cell in growth.filled if growth.fits[cell].shows_print}
    cells = shown.union(growth.likely(growth.fits.keys() - shown))
    return Lattice(tuple(sorted(cells)), growth.to_photo), shown


class _Growth:
    """Ring by ring, over the cells that show their print or lie on the card map."""

    def __init__(self, start: Lattice, cover: Cover, compare: CompareCells, free: Array, centres: Points) -> None:
        self._centres = centres
        self._centre_in: dict[Cell, int] = {}  # an index into those
        self._start = start
        self._cover = cover
        self._compare = compare
        self._free = free
        self._grid = Grid(*free.shape)
        self._ties = dict(zip(start.cells, zip(centres_of(start.cells), start.centres, strict=True), strict=True))
        self.to_photo = start.to_photo
        self.fits: dict[Cell, CellFit] = {}
        self.filled: set[Cell] = set()

    @property
    def rim(self) -> set[Cell]:
        """The cells that were looked at and seem bare."""
        return self.fits.keys() - self.filled

    def restart(self) -> None:
        """From the cells that showed their print."""
        self.fits = {cell: fit for cell, fit in self.fits.items() if fit.shows_print}
        self.filled &= self.fits.keys()
        self._ties = {c: tie for c, tie in self._ties.items() if c in self.fits or not _beside([c]) & self.filled}
        self.spread({*self._start.cells, *_beside(self.filled)})

    def spread(self, cells: set[Cell]) -> None:
        while frontier := sorted(cells - self.fits.keys()):
            bends = np.array([self._bend_at(cell) for cell in frontier])
            centres = centres_of(frontier) + bends
            fits = self._fits_at(frontier, bends)
            shares = self._cover.of_cells(self.to_photo, centres)
            for cell, fit, seen, share in zip(frontier, fits, warped(self.to_photo, centres), shares, strict=True):
                self.fits[cell] = fit
                if fit.shows_print:
                    self._ties[cell] = fit.place, seen
                if self._grid.holds(*cell) and (fit.shows_print or share > FILLED):
                    self.filled.add(cell)
            self.to_photo = refitted(self.to_photo, *map(np.array, zip(*self._ties.values(), strict=True)))
            cells = _beside(self.filled)

    def _bend_at(self, cell: Cell) -> Points:
        """In cells, from where the perspective has this one to where its piece lies. A thin frame is not rigid.

        The bend of the pieces beside it leads to its own centre, if that was seen, and that one leads on in turn.
        """
        centres = warped(np.linalg.inv(self.to_photo), self._centres)
        near = [other for other in _beside([cell]) if other in self._centre_in]
        bends = centres[[self._centre_in[other] for other in near]] - centres_of(near)
        bend = bends.mean(axis=0) if near else np.zeros(2)
        offsets = centres - centres_of([cell])
        misses = np.linalg.norm(offsets - bend, axis=1)
        misses[[index for other, index in self._centre_in.items() if other != cell]] = np.inf
        if misses.min(initial=np.inf) < MATCHING.in_cell:
            self._centre_in[cell] = int(misses.argmin())
            bend = offsets[misses.argmin()]
        straight, bent = self._cover.of_cells(self.to_photo, centres_of([cell]) + np.array([(0, 0), bend]))
        return bend * (bent - straight > MATCHING.bend_gain)

    def _fits_at(self, cells: Sequence[Cell], bends: Points) -> list[CellFit]:
        fits: dict[Cell, CellFit] = {}
        for bend in np.unique(bends, axis=0):
            alike = list(compress(cells, (bends == bend).all(axis=1)))
            shift = np.array([[1, 0, bend[0]], [0, 1, bend[1]], [0, 0, 1]])
            fits.update(zip(alike, self._compare(self.to_photo @ shift, alike), strict=True))
        return [fits[cell] for cell in cells]

    def likely(self, cells: Collection[Cell]) -> list[Cell]:
        """Of cells that do not show their print, those that are filled all the same."""
        doubted = sorted(cell for cell in cells if self._grid.holds(*cell))
        centres = centres_of(doubted) + np.reshape([self._bend_at(cell) for cell in doubted], (-1, 2))
        odds = MATCHING.card_odds * (self._cover.of_cells(self.to_photo, centres) - FILLED)
        odds += [self._free[cell] + _odds_by_fit(cell, self.fits, self.filled) for cell in doubted]
        return list(compress(doubted, odds > 0))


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
