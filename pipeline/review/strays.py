"""Pieces of another puzzle. Each function names the ids of some."""

from pipeline.board import Board, side_facing
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.grid_layout import GridLayout
from pipeline.core.table import Table
from pipeline.matching.built.gaps import Gaps, gap_odds
from pipeline.matching.fit import PictureFit
from pipeline.review.settings import REVIEW


def unsupported(board: Board, evidence: Evidence, table: Table, constraints: Constraints, fit: PictureFit) -> set[int]:
    """Those that are nowhere in the picture, and that their seams do not support either."""
    judged = set(evidence.ids) - constraints.held
    if evidence.seams is None:
        return judged & fit.poor.foreign
    layout = GridLayout(board)

    def is_supported(piece_id: int) -> bool:
        """Its seams decide, since the last empty cell would take any piece with confidence; failing those, its odds."""
        if piece_id not in board.spots:
            return False
        odds = _seam_odds(piece_id, layout, evidence, table, fit.gaps) or 0
        return odds > 0 if abs(odds) > REVIEW.decisive_seam_odds else board.confidence[piece_id] > 0.5

    return {piece_id for piece_id in judged & fit.poor.unmatched if not is_supported(piece_id)}


def misfits(board: Board, evidence: Evidence, table: Table, constraints: Constraints, fit: PictureFit) -> set[int]:
    """The last holes take whatever is left. One that has neither the print nor the shape of its hole is a stray."""
    if len(_empty_cells(board, constraints)) > REVIEW.last_holes * board.grid.cell_count + 2:
        return set()
    layout = GridLayout(board)

    def is_misfit(piece_id: int) -> bool:
        is_weak = piece_id in fit.poor.weak  # then its seams must vouch for it
        if (spot := board.spots.get(piece_id)) is None:
            return is_weak
        if not is_weak and evidence.picture_odds(piece_id, spot.row_col)[spot.turn] >= REVIEW.other_print_odds:
            return False
        odds = _seam_odds(piece_id, layout, evidence, table, fit.gaps)
        return odds is not None and odds < (REVIEW.vouching_seam_odds if is_weak else 0)

    return set(filter(is_misfit, set(evidence.ids) - constraints.held))


def left_over(board: Board, table: Table, constraints: Constraints) -> set[int]:
    """From a full board."""
    if _empty_cells(board, constraints) or not (board.spots or constraints.filled):
        return set()
    return table.by_id.keys() - board.spots.keys() - board.laid - constraints.withheld


def _empty_cells(board: Board, constraints: Constraints) -> set[tuple[int, int]]:
    return set(board.empty_cells()) - constraints.filled


def _seam_odds(piece_id: int, layout: GridLayout, evidence: Evidence, table: Table, gaps: Gaps) -> float | None:
    """With the pieces and the built work beside it. None where it has no neighbour."""
    spots = layout.board.spots
    spot = spots[piece_id]
    odds = []
    for direction, other in enumerate(layout.around(spot)):
        if (gap := (spot.row_col, direction)) in gaps:
            by_side = gap_odds({gap: gaps[gap]}, [table.by_id[piece_id]])[0, :, 0]
            odds.append(by_side[side_facing(direction, spot.turn)])
        elif evidence.seams and other is not None and other in evidence.ids:
            odds.append(evidence.seam_odds(piece_id, direction, other, spots[other])[spot.turn])
    return float(sum(odds)) if odds else None
