"""All that assembly knows of the pixels."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from models.arrays import Array
from pipeline.board import Cell, Grid, Spot, side_facing
from pipeline.core.free_cut import FreeCut
from pipeline.core.shortlists import Seams, Shortlists

STEPS_PER_ODDS = 16


def rounded(odds: Array) -> Array:
    """Log-odds without the digits that are noise, so that a project packs smaller."""
    return np.rint(odds * STEPS_PER_ODDS) / STEPS_PER_ODDS


def choice_number(cell_number: Any, turn: Any) -> Any:
    """The column of `Evidence.placement` for a cell, as `Grid.number` gives it, and a turn. Arrays will do."""
    return 4 * cell_number + turn


def side_number(piece_index: Any, side: Any) -> Any:
    """The row and column of `Evidence.seams` for a side. Arrays will do."""
    return 4 * piece_index + side


@dataclass(frozen=True, eq=False)
class Evidence:
    """Log-odds against chance: 0 says nothing, and independent signals add. Pieces are in the order of `ids`."""

    ids: tuple[int, ...] = ()
    grid: Grid | None = None  # None: assembly works it out
    placement: Shortlists | None = None  # by piece, in the columns of `choice_number`: picture and side kinds
    seams: Seams | None = None  # that two sides are mates
    flat: Array | None = None  # (pieces, side): that a side lies on the frame; None for plain tiles
    tokens: Array | None = None  # (pieces, view, length): PuzLM's border tokens at each turn, and then those mirrored
    features: Array | None = None  # (pieces, view, patches, channels): DINOv2's, for PuzLM
    gap: float = 0.0  # what is lost between neighbours, in tiles; PuzLM is told with the features
    parts: tuple[tuple[int, ...], ...] = ()  # the ids of each picture's tiles, where several pictures lie mixed
    upright: bool = False  # no piece needs turning, as on a sheet of tiles
    own_puzlm: Path | None = None  # the user's models, where their PuzLM made the tokens: no other can read them
    source: str = ""  # a digest of the picture and hints that `placement` was made from
    grid_chance: float = 1.0  # that the rows and columns are numbered rightly; no confidence is higher
    stray: Array | None = None  # (pieces,): that a piece has no cell at all, by the picture
    free: FreeCut | None = None  # in place of the grid, `placement` and `seams`, where the cut has no grid

    @property
    def is_bare(self) -> bool:
        """Nothing speaks for a cell but, perhaps, the tokens."""
        return self.seams is None and self.placement is None and self.features is None

    def picture_odds(self, piece_id: int, cell: Cell) -> Array:
        """(turn,): of a piece in a cell."""
        assert self.placement is not None and self.grid is not None
        return self.placement.at(self.ids.index(piece_id), choice_number(self.grid.number(*cell), np.arange(4)))

    def seam_odds(self, piece_id: int, direction: int, neighbour_id: int, neighbour: Spot) -> Array:
        """(turn,): of a piece's seam with the neighbour that lies in that direction."""
        assert self.seams is not None
        own = side_number(self.ids.index(piece_id), (direction - np.arange(4)) % 4)
        mate = side_number(self.ids.index(neighbour_id), side_facing(direction + 2, neighbour.turn))
        return self.seams.at(own, mate)

    def without(self, piece_ids: Collection[int]) -> "Evidence":
        kept = np.flatnonzero([piece_id not in piece_ids for piece_id in self.ids])
        if len(kept) == len(self.ids):
            return self
        return replace(
            self,
            ids=tuple(self.ids[i] for i in kept),
            placement=None if self.placement is None else self.placement.take(kept),
            seams=None if self.seams is None else self.seams.among(kept),
            flat=None if self.flat is None else self.flat[kept],
            tokens=None if self.tokens is None else self.tokens[kept],
            features=None if self.features is None else self.features[kept],
            stray=None if self.stray is None else self.stray[kept],
            free=self.free and self.free.take(kept),
        )


def sparse_evidence(
    ids: tuple[int, ...],
    grid: Grid | None = None,
    placement: Array | None = None,
    seams: Array | None = None,
    **others: Any,
) -> Evidence:
    """From whole tables: `placement` of (pieces, rows, cols, turn), and `seams` of (pieces, side, pieces, side)."""
    return Evidence(
        ids,
        grid,
        None if placement is None else Shortlists.of_dense(placement.reshape(len(ids), math.prod(placement.shape[1:]))),
        None if seams is None else sparse_seams(seams),
        **others,
    )


def sparse_seams(seams: Array) -> Seams:
    """From a symmetric table of (pieces, side, pieces, side)."""
    return Seams.of_dense(seams.reshape(4 * len(seams), 4 * len(seams)))
