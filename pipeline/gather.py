"""From pixels to evidence. Each source of evidence is one call in `gather`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from models.errors import BackboneError
from pipeline.any_cut import Posed, leave_grid_open, lid_alone, lie_in_grid, posed
from pipeline.assembly import assemble_within
from pipeline.assembly.free import assemble_free
from pipeline.assembly.free.corners import cornered_by_neighbours
from pipeline.assembly.free.joins import sure_steps
from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Table
from pipeline.geometry.cuts import may_be_free
from pipeline.identity.face_down import bare_card_noted, face_down, with_doubtful_backs
from pipeline.identity.inventory import STAGES
from pipeline.identity.lid import own_photo_noted, swap_noted, wrong_picture_noted
from pipeline.identity.overlaps import with_groups_once
from pipeline.identity.recognition import retakes, second_shots
from pipeline.identity.removal import with_table
from pipeline.inputs.checks import check_pieces
from pipeline.matching.built.gaps import trace_gaps, with_gap_odds
from pipeline.matching.built.members import read_members
from pipeline.matching.built.overlooked import with_finished_work
from pipeline.matching.built.placing import place_built_work
from pipeline.matching.built.rims import Rim, open_rims
from pipeline.matching.fit import PictureFit
from pipeline.matching.mistakes import mistakes_noted
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.placement import CORRELATION, match_picture
from pipeline.matching.queries import Queries
from pipeline.matching.second_opinion import CLASSIFIER, Unsure, with_second_opinion
from pipeline.matching.settled import Settled, source_of
from pipeline.matching.verdict import located_among_strays
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.puzzle import Aside, Puzzle, SecondShot
from pipeline.seams import with_seams
from pipeline.seams.calibration import calibrated
from pipeline.seams.tiles.tokens import with_tokens
from pipeline.system.heap import trim_heap
from pipeline.system.job import Job

CLUSTERS = "Cluster assembly"


@dataclass(frozen=True)
class Mode:
    """Which sources of evidence run. The picture always does, if there is one."""

    table: bool  # it is a photographed table, with second shots, backs and built work
    seams: bool
    tokens: bool  # PuzLM's


PHOTOS = Mode(table=True, seams=True, tokens=True)
SHEET = Mode(table=False, seams=True, tokens=True)
SHEET_BY_TOKENS = Mode(table=False, seams=False, tokens=True)
IN_HAND = Mode(table=False, seams=False, tokens=False)


@dataclass(frozen=True)
class Earlier:
    """What the solve before hands on."""

    settled: Settled | None = None  # what need not be matched to the picture again
    board: Board | None = None  # given by an update, which has found the second shots too: its sure seams still hold
    constraints: Constraints = field(default_factory=Constraints)  # for this solve, on top of the person's


@dataclass(frozen=True, eq=False)
class Gathered:
    table: Table  # with its groups placed, and without the loose pieces that turned out to be in them
    evidence: Evidence = field(default_factory=Evidence)
    fit: PictureFit | None = None  # None with no picture, or another puzzle's
    stages: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    second_shots: Mapping[int, SecondShot] = field(default_factory=dict)
    aside: Mapping[int, Aside] = field(default_factory=dict)
    has_card: bool = True  # False where there is nothing to assemble
    posed: Posed | None = None  # in place of `fit`, where no grid was fitted
    start: Board = field(default_factory=Board)  # of a free cut: what telling it from a grid has placed already
    unsure: Unsure | None = None  # the pieces that the classifier may yet be asked about
    rims: Mapping[int, Rim] = field(default_factory=dict)  # by id, of the groups that no picture has placed

    def applied_to(self, puzzle: Puzzle) -> Puzzle:
        """In place of all that the last solve concluded, but for its board."""
        corners = None
        aspect = puzzle.cell_aspect
        if self.fit:
            corners = self.fit.corners
            aspect = self.fit.where.aspect
        elif self.posed:
            corners = self.posed.corners
            aspect = self.posed.cell_aspect
        concluded = replace(
            puzzle,
            evidence=self.evidence,
            corners=corners,
            cell_aspect=aspect,
            second_shots=self.second_shots,
            aside=self.aside,
            stages=self.stages if puzzle.is_sheet or not puzzle.photos else STAGES + self.stages,
            advice=(*(note for note in puzzle.advice if note.photo_id), *self.notes),
        )
        return with_table(concluded, self.table)


def gather(puzzle: Puzzle, mode: Mode, earlier: Earlier, job: Job) -> Gathered:
    table = puzzle.table
    hints = puzzle.hints
    picture = puzzle.picture
    shots = puzzle.second_shots
    constraints = puzzle.constraints.also(earlier.constraints)

    if picture and not table.photos:
        lid = lid_alone(picture, hints, job)
        return Gathered(table, lid.evidence, has_card=False, posed=lid)
    if mode.table:
        table = with_finished_work(table, picture, hints, job) if picture else with_groups_once(table)
    if not (table.pieces or (table.groups and picture)):
        return Gathered(table, notes=swap_noted(table, picture, hints, job), has_card=False)

    # Which pieces are in play?
    job.report("Looking at the pieces")
    trim_heap()
    patches = cache(partial(Patches.of, table.pieces, job))  # one photo with no picture has no use for them
    aside: dict[int, Aside] = {}
    if mode.table:
        if earlier.board is None:
            shots = second_shots(table, shots, patches, job)
        backs = face_down(table.pieces, picture, job)
        aside = dict.fromkeys(shots, Aside.DUPLICATE) | dict.fromkeys(sorted(backs), Aside.FACE_DOWN)
    pieces = [piece for piece in table.pieces if piece.id not in aside or piece.id in constraints.on_board]
    check_pieces(table, aside, len(pieces), hints)
    pieces = with_doubtful_backs(pieces, table.pieces, aside)

    # Is there a grid at all?
    def by_poses(found: Posed, start: Board) -> Gathered:
        loose = replace(table, groups=tuple(replace(group, placed=False) for group in table.groups))
        return Gathered(loose, found.evidence, None, found.stages, found.notes, shots, aside, True, found, start)

    may_lack_grid = mode.table and pieces and not hints.grid
    if mode.table and pieces and hints.cut == "free":
        return by_poses(posed(pieces, picture, hints, job), Board())
    if may_lack_grid and not hints.cut and may_be_free(pieces):
        free = posed(pieces, picture, hints, job)
        start = assemble_free(free.evidence, Board(), Constraints(), job)
        islands = sure_steps(free.evidence, start)
        if not lie_in_grid(pieces, islands):
            return by_poses(free, start)
        cornered = cornered_by_neighbours(pieces, free.evidence, start, islands)
        cornered = {i: piece for i, piece in cornered.items() if i not in constraints.on_board}  # its turn counts sides
        table = replace(table, pieces=tuple(cornered.get(piece.id, piece) for piece in table.pieces))
        pieces = [table.by_id[piece.id] for piece in pieces]
        patches = cache(partial(Patches.of, table.pieces, job))

    def preview(so_far: Gathered) -> None:
        if job.on_preview:
            board = assemble_within(so_far.evidence, puzzle.board, constraints, job)
            job.preview(replace(replace(so_far, second_shots=shots, aside=aside).applied_to(puzzle), board=board))

    # What does the picture say?
    found = Gathered(table)
    if picture:
        found = _by_picture(puzzle, table, pieces, patches(), mode, earlier.settled, preview, job)
        trim_heap()
        was_open = puzzle.evidence.free is not None
        if may_lack_grid and not found.table.groups and leave_grid_open(pieces, found.fit, hints, was_open):
            return by_poses(posed(pieces, picture, hints, job, awaits_grid=True), Board())
    found = replace(found, second_shots=shots, aside=aside)
    evidence = found.evidence
    stages = list(found.stages)
    notes = list(found.notes)
    if not found.fit:
        ids = tuple(piece.id for piece in pieces)
        evidence = Evidence(ids, hints.grid, upright=puzzle.is_sheet and not hints.turned)
        notes += bare_card_noted(pieces)
        job = job.showing(replace(found, evidence=evidence).applied_to(puzzle))
    compared = [table.by_id[piece_id] for piece_id in evidence.ids]

    # What do the seams say? They place what the picture hides, or cannot tell apart.
    if mode.seams and compared:
        again = [] if found.fit else retakes(compared, table, shots)
        evidence, stage = with_seams(evidence, compared, hints, job, earlier.board, again)
        stages.append(stage)
        if found.fit:
            evidence = calibrated(evidence, job)
        elif evidence.flat is not None:
            found = replace(found, rims=open_rims(table, job))

    # What does the classifier say of the pieces that are still in doubt?
    if unsure := found.unsure and found.unsure.still_in(evidence):
        try:
            around = Constraints.of(puzzle.board, found.table.groups).also(earlier.constraints)
            evidence = with_second_opinion(evidence, unsure, around, job)
            stages.insert(len(found.stages), CLASSIFIER)
        except BackboneError as error:
            notes.append(Note(Kind.PIECES_WITHOUT_DINOV2, {"cause": str(error)}))

    # And PuzLM, of a small square grid?
    if mode.tokens and compared:
        evidence, token_stages, token_notes = with_tokens(evidence, compared, hints, job)
        stages += token_stages
        notes += token_notes
        aside = aside | dict.fromkeys(sorted({piece.id for piece in compared} - set(evidence.ids)), Aside.STRAY)
    if compared and evidence.placement is None and evidence.tokens is None:
        stages.append(CLUSTERS)
    return replace(found, evidence=evidence, stages=tuple(stages), notes=tuple(notes), aside=aside, unsure=None)


def _by_picture(
    puzzle: Puzzle,
    table: Table,
    pieces: Sequence[Piece],
    patches: Patches,
    mode: Mode,
    settled: Settled | None,
    preview: Callable[[Gathered], None],
    job: Job,
) -> Gathered:
    """Another puzzle's picture gives only a note. `patches` are of all the table's pieces, in play or not."""
    photo = puzzle.picture
    hints = puzzle.hints
    assert photo is not None
    if notes := own_photo_noted(table, photo, hints):
        return Gathered(table, notes=notes)

    picture = Picture.of(photo)
    in_play = np.isin(list(table.by_id), [piece.id for piece in pieces])
    joined = len(puzzle.unseen) + len(puzzle.board.laid)
    queries = Queries.of(pieces, patches.take(in_play), read_members(table, job), joined)
    if settled and settled.firm:
        where = settled.where
    else:
        corners = picture.scaled(hints.corners, photo)
        located = located_among_strays(queries, picture, hints, corners, settled.where if settled else None, job)
        where = located.where
        if notes := wrong_picture_noted(table, queries, photo, located.chance, hints, job):
            return Gathered(table, notes=notes)
        # A finished puzzle is found in a photo of the half-built one, as it is in its box picture.
        if table.groups and not pieces:
            notes = swap_noted(table, photo, hints, job)

    match = match_picture(queries, picture, where, settled, job)
    evidence = replace(match.evidence, source=source_of(photo, hints))
    fit = PictureFit.of(photo, where, match, table.groups)
    notes = (*notes, *mistakes_noted(where, hints))
    found = Gathered(table, evidence, fit, (CORRELATION,), notes, unsure=match.unsure)
    preview(found)
    if not mode.table:
        return found

    table, lid_notes = place_built_work(table, fit.votes, evidence, photo, where, job)
    evidence = evidence.without(set(evidence.ids) - table.by_id.keys() - puzzle.board.known)
    filled = Constraints.of(puzzle.board, table.groups).filled
    gaps = trace_gaps(table, where.grid, where.aspect, filled, job) if evidence.ids else {}
    evidence = with_gap_odds(evidence, puzzle.by_id, gaps, settled.placement if settled else ())
    return replace(found, table=table, evidence=evidence, notes=found.notes + lid_notes)
