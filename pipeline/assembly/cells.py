"""Assembly with a picture: sure pieces take their cells, and their seams add evidence for the cells beside them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.candidates import Candidates, Odds, candidates
from pipeline.assembly.matchings import best_matching, cell_chances
from pipeline.assembly.misfits import misfit_cells
from pipeline.assembly.settings import ASSEMBLY
from pipeline.assembly.sliding import against_sliding
from pipeline.board import STEPS, SURE, Board, Grid, Spot
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence, choice_number, side_number
from pipeline.core.shortlists import sides_of
from pipeline.system.job import Job

FORBIDDEN = -1e4  # log-odds
LEAST_REST = -60.0  # log-odds of an unlisted spot; from lower ones a listed spot's would differ too inexactly


class Seating:
    """Pieces (by index) in cells, and what their seams say of the rest."""

    def __init__(self, evidence: Evidence, grid: Grid, constraints: Constraints) -> None:
        constraints = constraints.within(grid)
        count = len(evidence.ids)
        self.grid = grid
        self.placement = evidence.placement
        self.seams = evidence.seams
        self.cell = np.full(count, -1)
        self.turn = np.zeros(count, int)
        self.chance = np.zeros(count)
        self.movable = ~np.isin(evidence.ids, list(constraints.held))
        self.open = np.ones(grid.cell_count, bool)
        self.open[[grid.number(row, col) for _, row, col in constraints.closed_cells()]] = False
        index_of = {piece_id: index for index, piece_id in enumerate(evidence.ids)}
        self.bans = [(index_of[i], grid.number(row, col)) for i, row, col in constraints.bans if i in index_of]
        self.adopt(evidence.ids, constraints.completed(Board()))
        self.tray = self._tray_odds(evidence.stray)

    def _tray_odds(self, stray: Array | None) -> Array:
        """Of each piece's having no cell. The fewer cells will stay empty, the likelier that one is filled."""
        if stray is None:
            return np.full(len(self.cell), ASSEMBLY.tray_odds)
        empty = max(self.open.sum() - expit(-stray[self.movable]).sum(), 0) + ASSEMBLY.lost_pieces
        return np.maximum(stray + np.log(4 * empty), ASSEMBLY.tray_odds)

    def adopt(self, ids: tuple[int, ...], board: Board) -> None:
        """Seat every piece as it lies on the main board."""
        for index, piece_id in enumerate(ids):
            if (spot := board.spots.get(piece_id)) and spot.island == 0:
                self.cell[index] = self.grid.number(*spot.row_col)
                self.turn[index] = spot.turn
                self.chance[index] = board.confidence.get(piece_id, 0)

    def free_cells(self) -> Array:
        free = self.open.copy()
        free[self.cell[self.cell >= 0]] = False
        return np.flatnonzero(free)

    def odds(self, pieces: Array, cells: Array) -> Odds:
        """From the picture, and from each seated neighbour as far as it is sure."""
        of_piece = np.zeros(len(pieces), np.float32)
        of_cell = np.zeros(len(cells), np.float32)
        entries = []
        if self.placement is not None:
            of_piece = np.maximum(self.placement.rest[pieces], LEAST_REST)
            piece, spot, listed = self.placement.listed_in(pieces, choice_number(cells[:, None], np.arange(4)).ravel())
            entries.append((piece, spot, listed - of_piece[piece]))
        if self.seams is not None and (self.cell >= 0).any():
            direction, place, facing = self._sides_facing(cells)
            chance = self.chance[facing // 4].astype(np.float32)
            side, seam, listed = self.seams.listed_in(sides_of(pieces).ravel(), facing)
            unlisted = _from_neighbour(self.seams.rest[facing], chance)
            np.add.at(of_cell, place, unlisted)
            spot = choice_number(place[seam], (direction[seam] - side) & 3)
            entries.append((side >> 2, spot, _from_neighbour(listed, chance[seam]) - unlisted[seam]))
        for banned, banned_cell in self.bans:
            piece = np.flatnonzero(pieces == banned)
            cell = np.flatnonzero(cells == banned_cell)
            if len(piece) and len(cell):
                entries.append((piece.repeat(4), choice_number(cell, np.arange(4)), np.full(4, FORBIDDEN, np.float32)))
        return Odds(of_piece, of_cell, entries)

    def _sides_facing(self, cells: Array) -> tuple[Array, Array, Array]:
        """For each seated neighbour of one of the cells: its direction, the place in `cells`, and its side there."""
        seated = np.flatnonzero(self.cell >= 0)
        occupant = np.full((self.grid.rows + 2, self.grid.cols + 2), -1)
        occupant[1:-1, 1:-1][np.divmod(self.cell[seated], self.grid.cols)] = seated
        row, col = np.divmod(cells, self.grid.cols)
        down, across = np.array(STEPS).T[..., None]
        beside = occupant[row + 1 + down, col + 1 + across]  # (direction, cells)
        direction, place = np.nonzero(beside >= 0)
        others = beside[direction, place]
        return direction, place, side_number(others, (direction + 2 - self.turn[others]) % 4)

    def seat(self, pieces: Array, cells: Array, share: float) -> int:
        """Seat those of `pieces` that are sure of one of `cells`, and at least the best `share` of them."""
        listed = candidates(self.odds(pieces, cells), ASSEMBLY.tray_odds)
        if not len(listed.pieces):
            return 0
        tray = np.maximum(self.tray[pieces[listed.pieces]], ASSEMBLY.twice_seen_odds)
        gains = np.logaddexp(0, listed.best_odds - tray)
        gains += ASSEMBLY.guess_weight * (listed.best_odds - ASSEMBLY.tray_odds)
        chosen = best_matching(listed.pieces, listed.cells, gains)
        chances, _ = self._chances(pieces, listed)
        chance = (chances * np.exp(listed.best_odds - listed.odds))[chosen]
        ready = chance >= min(ASSEMBLY.seating_chance, np.quantile(chance, 1 - share))
        seated = pieces[listed.pieces[chosen[ready]]]
        self.cell[seated] = cells[listed.cells[chosen[ready]]]
        self.turn[seated] = listed.turns[chosen[ready]]
        self.chance[seated] = chance[ready]
        return len(seated)

    def _chances(self, pieces: Array, listed: Candidates) -> tuple[Array, Array]:
        return cell_chances(listed.pieces, listed.cells, listed.odds, listed.unlisted, self.tray[pieces])

    def _on_colour(self, colour: int) -> Array:
        """True for the movable pieces on one colour of a chequerboard."""
        return self.movable & (self._colour_of(self.cell) == colour)

    def _colour_of(self, cells: Array) -> Array:
        return np.add(*np.divmod(cells, self.grid.cols)) % 2

    def chances_of_no_cell(self) -> Array:
        """That each piece has no cell, neither its own nor a free one, given its neighbours."""
        seats = self.cell
        chances = self.movable.astype(float)
        for colour in (0, 1):
            self.cell = np.where(self._on_colour(colour), -1, seats)
            cells = self.free_cells()
            cells = cells[self._colour_of(cells) == colour]  # the others have just lost their neighbours
            if len(pieces := self._loose()) and len(cells):
                listed = candidates(self.odds(pieces, cells), ASSEMBLY.tray_odds)
                if len(listed.pieces):
                    chances[pieces] = np.minimum(chances[pieces], self._chances(pieces, listed)[1])
            self.cell = seats
        return chances

    def grow(self, share: float, job: Job, *, from_rim: bool = False) -> None:
        """With `from_rim`, cells beside a seated piece are filled first, however sure a print is of another."""
        while len(pieces := self._loose()) and len(cells := self.free_cells()):
            job.check()
            rim = np.unique(cells[self._sides_facing(cells)[1]]) if from_rim else cells[:0]
            if not ((len(rim) and self.seat(pieces, rim, share)) or self.seat(pieces, cells, share)):
                return

    def _loose(self) -> Array:
        return np.flatnonzero(self.movable & (self.cell < 0))

    def revise(self, job: Job, *, spare_settled: bool) -> None:
        """Lift each colour of a chequerboard and seat it again: its cells do not touch, so the best way is exact."""
        for _ in range(ASSEMBLY.revisions):
            before = self.cell.copy()
            for colour in (0, 1):
                self.cell[self._on_colour(colour) & ~(self.settled() & spare_settled)] = -1
                self.grow(1, job)
            if np.array_equal(before, self.cell):
                return

    def settled(self) -> Array:
        """True for the pieces that are beyond doubt, and against which no seam speaks."""
        settled = (self.cell >= 0) & (self.chance > ASSEMBLY.settled_chance)
        own, _, seams = self._seams_of(np.flatnonzero(settled))
        settled[own[seams < 0]] = False
        return settled

    def reseat_misfits(self, job: Job) -> bool:
        """Whether that gave a better board. `revise` cannot swap two patches, nor pieces on different colours."""
        before = self.cell.copy(), self.turn.copy(), self.chance.copy()
        fits, merit = self._fits()
        if not (misfits := self.movable & ((fits < 0) | self._in_misfit_patch())).any():
            return False
        self.cell[misfits | (self.movable & (self.chance < SURE))] = -1
        self.grow(ASSEMBLY.growth_share, job, from_rim=True)
        if not (is_better := self._fits()[1] > merit + ASSEMBLY.better_board_odds):
            self.cell, self.turn, self.chance = before
        return is_better

    def _in_misfit_patch(self) -> Array:
        own, facing, seams = self._seams_of(np.flatnonzero(self.cell >= 0))
        return (self.cell >= 0) & misfit_cells(self.grid, self.cell[own], self.cell[facing // 4], seams)[self.cell]

    def against_elsewhere(self) -> Array:
        """For each seated piece, the chance that it is not wherever else its print fits and there may be room.

        Seating takes the rest of the board as right. But a doubtful piece may hold another's cell, and one die cuts
        many sides alike, so that a piece's seams together can say only so much.
        """
        assert self.placement is not None and self.seams is not None
        seated = np.flatnonzero(self.cell >= 0)
        own, facing, seams = self._seams_of(seated)
        by_seams = np.bincount(own, _from_neighbour(seams, self.chance[facing // 4]), len(self.cell))[seated]
        here = self.placement.at(seated, choice_number(self.cell[seated], self.turn[seated]))

        room = self.open.astype(float)
        room[self.cell[seated]] *= 1 - self.chance[seated]
        table = self.placement.take(seated)
        rows = table.rows()
        rest = np.exp(table.rest, dtype=float)
        listed = (np.exp(table.odds, dtype=float) - rest[rows]) * room[table.columns // 4]
        anywhere = np.bincount(rows, listed, len(seated)) + 4 * rest * room.sum()
        by_turn = np.exp(self.placement.at(seated[:, None], choice_number(self.cell[seated, None], np.arange(4))))
        elsewhere = (anywhere - by_turn.sum(axis=1) * room[self.cell[seated]]).clip(0)
        turned = by_turn.sum(axis=1, where=np.arange(4) != self.turn[seated, None])

        chances = np.ones(len(self.cell))
        weight = np.exp(here + np.minimum(by_seams, ASSEMBLY.most_by_seams), dtype=float)
        chances[seated] = weight / (weight + elsewhere + turned)
        return np.where(self.movable, chances, 1)

    def against_stray(self, stray: Array) -> Array:
        """The most that each piece's chance can be. One die cuts many puzzles, so shape must not outvote the print."""
        seated = np.flatnonzero(self.cell >= 0)
        _, place, facing = self._sides_facing(self.cell[seated])
        beside_hidden = np.zeros(len(stray))
        np.maximum.at(beside_hidden, seated[place], expit(stray[facing // 4]))
        odds = ASSEMBLY.most_against_stray + ASSEMBLY.beside_hidden_odds * beside_hidden - stray
        return np.where(self.movable, expit(odds), 1)

    def _seams_of(self, seated: Array) -> tuple[Array, Array, Array]:
        """For each side of these pieces that has a neighbour: the piece, the side facing it, and their log-odds."""
        assert self.seams is not None
        direction, place, facing = self._sides_facing(self.cell[seated])
        own = seated[place]
        return own, facing, self.seams.at(side_number(own, (direction - self.turn[own]) % 4), facing)

    def _fits(self) -> tuple[Array, float]:
        """The log-odds of each piece's seams with its neighbours; and of the whole board, by those and the picture."""
        assert self.placement is not None and self.seams is not None
        seated = np.flatnonzero(self.cell >= 0)
        own, _, seams = self._seams_of(seated)
        seams = ASSEMBLY.seam_weight * seams.clip(*ASSEMBLY.seam_range)
        by_picture = self.placement.at(seated, choice_number(self.cell[seated], self.turn[seated])) - self.tray[seated]
        return np.bincount(own, seams, len(self.cell)), float(by_picture.sum() + seams.sum() / 2)


def _from_neighbour(seams: Array, chance: Array) -> Array:
    """What seams say of a cell, where the neighbour is the right one with this chance."""
    return np.log(chance * np.exp(ASSEMBLY.seam_weight * seams.clip(*ASSEMBLY.seam_range)) + (1 - chance))


def assemble_cells(evidence: Evidence, board: Board, constraints: Constraints, job: Job) -> Board:
    """The constraints must lie within the evidence's grid."""
    grid = evidence.grid
    assert evidence.placement is not None and grid is not None
    seating = Seating(evidence, grid, constraints)
    seating.grow(1 if evidence.seams is None else ASSEMBLY.growth_share, job)
    if evidence.seams is not None:
        # Where many pieces are in doubt, so may be those that seem sure.
        is_easy = bool(seating.settled().sum() >= ASSEMBLY.mostly_settled * len(evidence.ids))
        seating.revise(job, spare_settled=is_easy)
        for _ in range(ASSEMBLY.revisions):
            if not seating.reseat_misfits(job):
                break
            seating.revise(job, spare_settled=is_easy)
        held = against_sliding(evidence.placement, grid, seating.cell, seating.turn, ~seating.open)
        seating.chance = np.minimum(seating.chance, held)
        excess = (seating.chance - seating.against_elsewhere()).clip(0)
        seating.chance -= (1 - ASSEMBLY.board_trust) * excess
    if evidence.stray is not None:
        seating.chance = np.minimum(seating.chance, seating.against_stray(evidence.stray))
    seats = zip(evidence.ids, seating.cell.tolist(), seating.turn.tolist(), strict=True)
    spots = {i: Spot(cell // grid.cols, cell % grid.cols, turn) for i, cell, turn in seats if cell >= 0}
    chances = zip(evidence.ids, (seating.chance * evidence.grid_chance).tolist(), strict=True)
    confidence = {i: chance for i, chance in chances if i in spots}
    return constraints.completed(replace(board, grid=grid, spots=spots, confidence=confidence))


def chances_of_no_cell(evidence: Evidence, board: Board, constraints: Constraints) -> Array:
    """(pieces,): that each has no cell on this board, were its grid sure."""
    seating = Seating(evidence, board.grid, constraints)
    seating.adopt(evidence.ids, board)
    seating.chance = np.minimum(seating.chance / evidence.grid_chance, 1)
    return seating.chances_of_no_cell()
