"""The log-odds of pieces in cells without a table of them all, and the few choices that are worth weighing."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.assembly.matchings import highest
from pipeline.assembly.settings import ASSEMBLY
from pipeline.core.evidence import choice_number
from pipeline.core.shortlists import list_length, ranks_in_rows


class Odds(NamedTuple):
    """A piece in a cell at a turn has the sum of three terms, of which the last is mostly 0."""

    of_piece: Array  # (pieces,)
    of_cell: Array  # (cells,)
    entries: list[tuple[Array, Array, Array]]  # piece, `choice_number` and log-odds; those that coincide add up

    def dense(self) -> Array:
        """(turn, pieces, cells)"""
        odds = np.tile(self.of_piece[:, None] + self.of_cell, (4, 1, 1))
        for piece, spot, more in self.entries:
            np.add.at(odds, (spot % 4, piece, spot // 4), more)
        return odds


class Candidates(NamedTuple):
    """Choices of a piece and a cell. All are (choices,) but the last."""

    pieces: Array
    cells: Array
    turns: Array  # the best in that cell
    best_odds: Array  # log-odds at that turn
    odds: Array  # log-odds at any turn
    unlisted: Array  # (pieces,): log-odds of all the other cells together


def candidates(odds: Odds, least: float) -> Candidates:
    """The likely choices, of those whose log-odds exceed `least`."""
    count = len(odds.of_piece)
    piece, cell, by_turn = _listed(odds)
    most = by_turn.max(axis=0)
    best = odds.of_piece[piece] + odds.of_cell[cell] + most
    total = best + np.log(np.exp(by_turn - most).sum(axis=0))

    rival = np.minimum(highest(piece, best, count)[piece], highest(cell, best, len(odds.of_cell))[cell])
    kept = np.flatnonzero(best > np.maximum(rival - ASSEMBLY.candidate_margin, least))
    if np.bincount(piece[kept], minlength=1).max() > list_length(count):
        kept = kept[ranks_in_rows(piece[kept], total[kept]) < list_length(count)]

    dropped = np.exp(total, dtype=float)
    weights = np.exp(odds.of_cell, dtype=float)
    dropped[kept] = 0
    never_listed = (weights.sum() * (1 - 1e-12) - np.bincount(piece, weights[cell], count)).clip(0)
    others = np.bincount(piece, dropped, count) + 4 * np.exp(odds.of_piece, dtype=float) * never_listed
    turns = by_turn[:, kept].argmax(axis=0)
    return Candidates(piece[kept], cell[kept], turns, best[kept], total[kept], np.log(others + 1e-300))


def _listed(odds: Odds) -> tuple[Array, Array, Array]:
    """The piece and the cell of each choice that has an entry or is offered blindly, and (turn, choices) of those."""
    count = len(odds.of_piece)
    cells = len(odds.of_cell)
    offered = min(max(ASSEMBLY.blind_choices // count, 1), cells)
    blind = np.arange(count * offered)
    entries = [*odds.entries, (blind // offered, choice_number(blind % cells, 0), np.zeros(len(blind), np.float32))]
    rows, spots, more = map(np.concatenate, zip(*entries, strict=True))
    # Each entry's number rides in the low bits, since sorting values is much quicker than `argsort`.
    packed = np.sort((rows * cells + (spots >> 2)) << 32 | np.arange(len(rows)))
    pairs = packed >> 32
    entry = packed & 0xFFFFFFFF
    is_first = np.r_[True, pairs[1:] != pairs[:-1]]
    first = entry[np.flatnonzero(is_first)]
    by_turn = np.zeros(4 * len(first), np.float32)
    np.add.at(by_turn, (spots[entry] & 3) * len(first) + is_first.cumsum() - 1, more[entry])
    return rows[first], spots[first] >> 2, by_turn.reshape(4, -1)
