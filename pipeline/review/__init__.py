"""Judging an assembled board: which pieces do not belong, and what the board itself proves."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from models.errors import BackboneError
from pipeline import lazy
from pipeline.board import SURE, Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Group, Table
from pipeline.matching.fit import PictureFit
from pipeline.notes import Kind, Note
from pipeline.puzzle import Aside, Puzzle
from pipeline.review.built import plain_groups_placed
from pipeline.review.proof import proves_grid
from pipeline.review.settings import REVIEW
from pipeline.review.strays import left_over, likely_strays
from pipeline.system.job import Job


@dataclass(frozen=True)
class Verdict:
    board: Board | None = None  # None: it must be assembled again, without the strays and round the groups
    strays: Collection[int] = ()
    left_over: Collection[int] = ()  # strays too, but they keep their evidence: a correction may make room for them
    groups: tuple[Group, ...] | None = None  # if more of them have a place
    grid_chance: float | None = None  # higher than the evidence has it, if the board has proved its grid

    def applied_to(self, puzzle: Puzzle) -> Puzzle:
        evidence = puzzle.evidence.without(self.strays)
        strays = sorted({*self.strays, *self.left_over} - puzzle.aside.keys())
        return replace(
            puzzle,
            board=self.board or puzzle.board,
            evidence=replace(evidence, grid_chance=self.grid_chance) if self.grid_chance else evidence,
            groups=puzzle.groups if self.groups is None else self.groups,
            aside={**puzzle.aside, **dict.fromkeys(strays, Aside.STRAY)},
        )


def review(board: Board, evidence: Evidence, table: Table, constraints: Constraints, fit: PictureFit | None) -> Verdict:
    if fit is None:
        return Verdict(board, left_over=left_over(board, evidence, table, constraints))
    if not fit.where.rather and (strays := likely_strays(board, evidence, table, constraints)):
        return Verdict(strays=strays)
    if (groups := plain_groups_placed(board, table.groups, fit.votes, constraints)) is not None:
        return Verdict(groups=groups)

    grid_chance = evidence.grid_chance
    if grid_chance < SURE and not fit.where.rather and proves_grid(board, evidence, table):
        board = replace(
            board, confidence={i: min(1.0, c * REVIEW.proven_chance / grid_chance) for i, c in board.confidence.items()}
        )
        grid_chance = REVIEW.proven_chance
    evidence = replace(evidence, grid_chance=grid_chance)
    return Verdict(board, left_over=left_over(board, evidence, table, constraints), grid_chance=grid_chance)


def with_left_over_aside(puzzle: Puzzle) -> Puzzle:
    surplus = left_over(puzzle.board, puzzle.evidence, puzzle.table, puzzle.constraints)
    return Verdict(left_over=surplus).applied_to(puzzle)


def with_backs_judged(puzzle: Puzzle, board: Board, constraints: Constraints) -> Puzzle | None:
    """A piece that looked like a back is none if `board` is sure of it. The others leave the evidence.

    None if no such piece was assembled.
    """
    suspects = {i for i in puzzle.evidence.ids if puzzle.aside.get(i) == Aside.FACE_DOWN} - constraints.held
    if not suspects:
        return None
    on_trial = replace(puzzle, board=board)
    on_board = {i for i, island in board.island_of.items() if not island}
    cleared = set(filter(on_trial.is_sure_in_picture, suspects & on_board))
    aside = {i: why for i, why in puzzle.aside.items() if i not in cleared}
    return replace(puzzle, evidence=puzzle.evidence.without(suspects - cleared), aside=aside)


def stood_upright(puzzle: Puzzle, job: Job) -> Puzzle:
    """With `Board.turn` set, where nothing has said which way is up."""
    evidence = puzzle.evidence
    if puzzle.corners or evidence.upright or (puzzle.is_sheet and evidence.tokens is not None):
        return puzzle  # PuzLM has already stood a small sheet upright
    are_tiles = evidence.seams is not None and evidence.flat is None
    has_dinov2 = all(note.kind is not Kind.TILES_WITHOUT_DINOV2 for note in puzzle.advice)
    try:
        turn = lazy.upright_turn(puzzle, job, with_puzlm=are_tiles and has_dinov2)
    except BackboneError as error:
        puzzle = replace(puzzle, advice=(*puzzle.advice, Note(Kind.TILES_WITHOUT_DINOV2, {"cause": str(error)})))
        turn = lazy.upright_turn(puzzle, job)
    return puzzle if turn is None else replace(puzzle, board=replace(puzzle.board, turn=turn))
