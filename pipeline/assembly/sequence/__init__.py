"""Assembly of small square grids by PuzLM, alone or with the seams and the picture."""

from dataclasses import replace

import numpy as np

from models.arrays import Array
from models.puzlm.network import PuzLM
from pipeline.assembly.sequence.decode import decode, weights_for
from pipeline.assembly.sequence.reading import read
from pipeline.assembly.sequence.search import NEVER, settle_turns, turned_seams
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Board, Grid, Spot
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.system.job import Job
from pipeline.system.puzlm import puzlm


def assemble_sequence(evidence: Evidence, board: Board, constraints: Constraints, *, matched: bool = False) -> Board:
    """The evidence needs tokens, and a grid that holds its pieces and the constraints.

    If `board` is what the picture `matched` of the same pieces, PuzLM decides only what that left unsure.
    """
    if evidence.grid is None:
        raise ValueError("PuzLM needs to know the grid")
    grid = evidence.grid
    settled = constraints
    if matched:
        sure = {i: spot for i, spot in board.spots.items() if board.is_sure(i)}
        unplaced = constraints.withheld.union(i for i in evidence.ids if i not in board.spots)
        settled = replace(constraints, fixed={**sure, **constraints.fixed}, withheld=unplaced)
    on_board = settled.within(grid)
    evidence = evidence.without(settled.held.difference(on_board.fixed))
    spots, confidence = _place(evidence, board, on_board) if evidence.ids else ({}, {})
    if matched:
        # The picture's chances allow for strays and poor matches, which a choice among layouts knows nothing of.
        for i, spot in spots.items():
            known = board.confidence[i]
            confidence[i] = known if spot == board.spots[i] else min(confidence[i], 1 - known)
        confidence |= {i: board.confidence[i] for i in sure}
    return constraints.completed(replace(board, grid=grid, spots={**spots, **settled.fixed}, confidence=confidence))


def _place(evidence: Evidence, board: Board, constraints: Constraints) -> tuple[dict[int, Spot], dict[int, float]]:
    assert evidence.tokens is not None and evidence.grid is not None
    network = puzlm(Job(models=evidence.own_puzlm), alone=evidence.is_bare)
    cell_odds = _cell_scores(evidence, evidence.grid, constraints)
    pieces = np.arange(len(evidence.ids))
    turns, turn_chances = _turns(network, evidence, cell_odds, board, constraints)
    seams = np.zeros((len(pieces), 4) * 2) if evidence.seams is None else turned_seams(evidence.seams.by_piece(), turns)
    weights = weights_for(evidence)
    encoded = read(network, evidence, turns, cell_odds.shape[1])
    cells, cell_chances = decode(network, encoded, cell_odds[pieces, :, turns], seams, weights)
    chances = np.minimum(turn_chances, cell_chances).clip(0, 1)
    # A piece that has been refused every free cell stays in the tray.
    placed = [(i, piece_id) for i, piece_id in enumerate(evidence.ids) if cell_odds[i, cells[i], turns[i]] > NEVER]
    spots = {piece_id: Spot(*divmod(int(cells[i]), evidence.grid.cols), int(turns[i])) for i, piece_id in placed}
    return spots, {piece_id: float(chances[i]) for i, piece_id in placed}


def _cell_scores(evidence: Evidence, grid: Grid, constraints: Constraints) -> Array:
    """(pieces, cells, turn): the picture's evidence, and NEVER wherever the constraints forbid."""
    index = {piece_id: i for i, piece_id in enumerate(evidence.ids)}
    scores = np.zeros((len(index), *grid, 4), np.float32)
    if evidence.placement is not None:
        scores += np.maximum(evidence.placement.dense().reshape(scores.shape), NEVER / 10)
    for piece_id, row, col in constraints.bans:
        if piece_id in index:
            scores[index[piece_id], row, col] = NEVER
    for _, row, col in constraints.closed_cells():
        scores[:, row, col] = 10 * NEVER
    for piece_id, spot in constraints.fixed.items():
        if piece_id in index:
            scores[index[piece_id]] = 10 * NEVER
            scores[index[piece_id], spot.row, spot.col, spot.turn] = 0
    return scores.reshape(len(index), -1, 4)


def _turns(
    network: PuzLM, evidence: Evidence, cell_odds: Array, board: Board, constraints: Constraints
) -> tuple[Array, Array]:
    """The turn of each piece, and the chance that it is right."""
    count, cell_count = cell_odds.shape[:2]
    fixed = constraints.fixed
    if evidence.upright:
        return np.array([fixed[i].turn if i in fixed else 0 for i in evidence.ids]), np.ones(count)
    weights = weights_for(evidence)
    seams = np.zeros((count, 4) * 2, np.float32)
    if weights.own_seams:
        seams += weights.own_seams * read(network, evidence, np.zeros(count, int), cell_count).seams
    if evidence.seams is not None:
        seams += weights.seams * evidence.seams.by_piece()
    if evidence.placement is not None or fixed.keys() & set(evidence.ids):
        return settle_turns(cell_odds, seams, any_way_up=False)
    # Nothing says which way is up, so one piece keeps its turn. Turning the whole board would dodge a ban, so then
    # the surer half do.
    banned = {piece_id for piece_id, _, _ in constraints.bans}
    surest = sorted(evidence.ids, key=lambda i: (i in banned, -board.confidence.get(i, -1)))
    anchors = surest[: (count + 1) // 2 if banned and board.spots else 1]
    kept = {evidence.ids.index(i): board.spots[i].turn if i in board.spots else 0 for i in anchors}
    turns, chances = settle_turns(_anchored(cell_odds, kept), seams, any_way_up=True)
    if not board.spots:
        turns = (turns + read(network, evidence, turns, cell_count).ways_up.sum(axis=0).argmax()) % 4
    elif not banned:  # that one piece may have lain wrongly
        before = [(board.spots[i].turn - turns[at]) % 4 for at, i in enumerate(evidence.ids) if i in board.spots]
        turns = (turns + np.bincount(before, minlength=1).argmax()) % 4
    if evidence.features is None:
        return turns, chances
    # Seams hold a corner only loosely. Settle again, now that each tile can say whether it stands as the rest do.
    ways_up = read(network, evidence, turns, cell_count).ways_up
    further = (np.arange(4) - turns[:, None] + ways_up.sum(axis=0).argmax()) % 4
    standing = ASSEMBLY.way_up_weight * np.take_along_axis(ways_up, further, axis=1)[:, None]
    kept = {index: turns[index] for index in (kept if board.spots else [int(chances.argmax())])}
    return settle_turns(_anchored(cell_odds + standing, kept), seams, any_way_up=True)


def _anchored(cell_odds: Array, turns: dict[int, int]) -> Array:
    """With some pieces held to a turn."""
    anchored = cell_odds.copy()
    for index, turn in turns.items():
        anchored[index, :, np.arange(4) != turn] = NEVER
    return anchored
