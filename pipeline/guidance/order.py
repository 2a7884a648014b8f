"""The order in which to lay the pieces."""

import heapq
import math

from pipeline.board import SURE, beside
from pipeline.core.layout import Pose
from pipeline.core.table import Group
from pipeline.guidance.certainty import is_a_guess
from pipeline.guidance.patches import patches_to_lay
from pipeline.guidance.standing import laid_cells
from pipeline.puzzle import Puzzle


def laying_order(puzzle: Puzzle) -> list[int]:
    """The ids of the pieces that are placed and are still to lay, each touching what is there wherever one can.

    The frame comes first, clockwise, and then the snuggest gaps. Pieces that are doubtful, or that the latest photos
    do not show, come last. Laying the first leaves the order of the rest as it was.
    """
    layout = puzzle.layout
    unseen = set(puzzle.unseen)
    touches = {i: layout.covered_sides(i) for i in puzzle.placements.keys() - puzzle.board.laid}  # of those to lay

    def rank(piece_id: int) -> tuple[float, ...]:
        placed = puzzle.placements[piece_id]
        late = not puzzle.board.is_sure(piece_id), piece_id in unseen
        preference = _preference(placed.pose, layout.frame_sides(piece_id), touches[piece_id])
        return *late, not touches[piece_id], placed.island, *preference, piece_id

    # A rank only ever improves, so a piece is queued again when it does, and its older entries are passed over.
    queue = sorted(map(rank, touches))
    order = []
    while queue:
        piece_id = int(heapq.heappop(queue)[-1])
        if touches.pop(piece_id, None) is not None:
            order.append(piece_id)
            for neighbour in touches.keys() & layout.neighbours(piece_id):
                touches[neighbour] += 1
                heapq.heappush(queue, rank(neighbour))
    return order


def next_moves(puzzle: Puzzle, last: int | None = None) -> list[int | Group]:
    """The pieces and patches still to lay. Of those that can go in now, patches come first, then pieces near `last`.

    A piece whose place is a mere guess is no move to make.
    """
    layout = puzzle.layout
    order = [piece_id for piece_id in laying_order(puzzle) if not is_a_guess(puzzle, piece_id)]
    unseen = set(puzzle.unseen)
    if start := puzzle.placements.get(last or 0):

        def rank(piece_id: int) -> tuple[float, ...]:
            pose = puzzle.placements[piece_id].pose
            late = not puzzle.board.is_sure(piece_id), piece_id in unseen
            if not layout.covered_sides(piece_id):
                return *late, math.inf
            return *late, round(math.hypot(pose.x - start.pose.x, pose.y - start.pose.y))

        order.sort(key=rank)
    apart = patches_to_lay(puzzle)
    laid = laid_cells(puzzle) if apart else set()
    sure = [patch for patch in apart if patch.confidence >= SURE]
    ready = [p for p in sure if any(beside(cell, way) in laid for cell in p.lattice.cells for way in range(4))]
    return [*ready, *order, *(patch for patch in apart if patch not in ready)]


def _preference(pose: Pose, frame_sides: list[int], touches: int) -> tuple[float, float, float]:
    if not frame_sides:
        return 5 - touches, pose.y, pose.x
    is_poor_start = not touches and len(frame_sides) < 2  # a fresh start is at a corner
    clockwise = pose.x, pose.y, -pose.x, -pose.y
    return is_poor_start, frame_sides[0], clockwise[frame_sides[0]]
