"""What new photos can mean: more pieces, the table as it is now, or a piece to find the place of.

Each is a change for the solver, whose work runs on its thread.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pipeline
from app.state.changes import Source, pages_of
from app.state.hand import answers_in
from app.state.messages import Button, Notice
from app.state.solver import Change, Outcome, is_solved
from app.state.workspace import Workspace
from pipeline import export
from pipeline.board import Cell
from pipeline.core.table import Photo
from pipeline.errors import InputError, SwappedError
from pipeline.guidance.standing import laid_cells
from pipeline.inputs.checks import check_totals
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

HANDFUL = 6  # pieces: a photo of more is not taken for a question
NOT_ADDED = "The photos were not added."
NOT_UPDATED = "The table is as it was."


class Choices(NamedTuple):
    """For photos that show mostly known pieces."""

    more_pieces: Change
    table_now: Change
    where: Change | None  # if they show only a handful


class Arrivals:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def add(self, sources: Sequence[Source], ask: Callable[[Choices], None], may_be_question: bool = False) -> Change:
        """If most of the pieces are known, `ask` gets the choices instead.

        With `may_be_question`, a handful of pieces shown to a solved puzzle is answered, and not added.
        """

        def apply(puzzle: Puzzle, job: Job) -> Puzzle | Outcome:
            photos = self._read(sources, puzzle.photos, job)
            solved = is_solved(puzzle)
            may_ask = may_be_question and solved
            looking = replace(job, on_preview=None) if may_ask else job
            looking.preview(replace(puzzle, photos=(*puzzle.photos, *photos)))
            try:
                added = pipeline.add_photos(puzzle, photos, looking)
            except SwappedError as error:
                return error.puzzle
            loose = len(added.pieces) - len(puzzle.pieces)
            only_loose = len(added.groups) == len(puzzle.groups)
            # With no piece in it, it may be the lid of a puzzle that has no picture yet.
            if may_ask and only_loose and loose <= HANDFUL and (loose or puzzle.picture):
                return self._answer(puzzle, photos, pipeline.find_added(puzzle, added, looking))
            if solved and puzzle.photos and pipeline.mostly_known(puzzle, added, job):
                where = self.where(photos) if 0 < loose <= HANDFUL else None
                choices = Choices(self._more(photos, puzzle, added), self.table_now(photos, (puzzle, added)), where)
                return Outcome(None, partial(ask, choices))
            return added

        # A solve that ended after the answer would take it away again.
        waits = may_be_question and is_solved(self._workspace.document.puzzle)
        return Change("Add Photos", apply, if_stopped=NOT_ADDED, after_solve=waits)

    def table_now(self, sources: Sequence[Source], found: tuple[Puzzle, Puzzle] | None = None) -> Change:
        """`found` is a puzzle, and the same with these photos added, which saves finding their pieces again."""

        def apply(puzzle: Puzzle, job: Job) -> Outcome:
            if found and found[0] is puzzle:
                after = pipeline.as_table_now(*found, job)
            else:
                after = pipeline.update(puzzle, self._read(sources, (), job, all_or_none=True), job)
            laid = frozenset(laid_cells(after) - laid_cells(puzzle))
            return Outcome(
                after, partial(self._say_what_changed, export.changes(puzzle, after), laid, bool(after.unseen))
            )

        return Change("Table Now", apply, needs_solve=False, if_stopped=NOT_UPDATED, after_solve=True)

    def where(self, sources: Sequence[Source]) -> Change:
        def apply(puzzle: Puzzle, job: Job) -> Outcome:
            photos = self._read(sources, (), job)
            return self._answer(puzzle, photos, pipeline.find(puzzle, photos, replace(job, on_preview=None)))

        return Change("Find", apply, needs_solve=False, after_solve=True)

    def _more(self, photos: Sequence[Photo], before: Puzzle | None = None, added: Puzzle | None = None) -> Change:
        def apply(puzzle: Puzzle, job: Job) -> Puzzle:
            return added if added and puzzle is before else pipeline.add_photos(puzzle, photos, job)

        return Change("Add Photos", apply, if_stopped=NOT_ADDED)

    def _answer(self, puzzle: Puzzle, photos: Sequence[Photo], found: Puzzle) -> Outcome:
        advice = [note for note in found.advice if note.photo_id]
        add_photos = partial(self._workspace.solver.request, self._more(photos))
        return Outcome(None, partial(self._workspace.hand.take, answers_in(found, puzzle), advice, add_photos))

    def _say_what_changed(self, changes: str, laid: frozenset[Cell], any_unseen: bool) -> None:
        messages = self._workspace.messages
        unseen = [Button("List Those Not Seen", messages.unseen_asked_for.emit)] if any_unseen else []
        show = [Button("Show Those Laid", partial(self._show_laid, laid), on_phone=True)] if laid else []
        undo = Button("Undo", self._workspace.document.history.undo, on_phone=True)
        text = f"This is your table now: {changes[0].lower()}{changes[1:]}."
        messages.noticed.emit(Notice(text, buttons=(*show, *unseen, undo), until_next_edit=True))
        self._workspace.navigation.lead()

    def _show_laid(self, cells: frozenset[Cell]) -> None:
        self._workspace.selection.clear()
        self._workspace.display.light_cells(cells)

    def _read(
        self, sources: Sequence[Source], beside: Sequence[Photo], job: Job, all_or_none: bool = False
    ) -> list[Photo]:
        """A photo that cannot be read is reported, and unless they make sense only together, the others are taken."""
        photos: list[Photo] = []
        errors = []
        for done, source in enumerate(sources):
            job.report("Reading photos", done, len(sources))
            try:
                for photo in pages_of(source):
                    check_totals([*beside, *photos, photo])
                    photos.append(photo)
                    job.report("Reading photos", done, len(sources))
            except InputError as error:
                errors.append(InputError(str(error)))  # its traceback would tie this puzzle into a cycle
        failed = not photos or (all_or_none and errors)
        for skipped in errors[:-1] if failed else errors:
            self._workspace.messages.report(skipped)
        if failed:
            raise errors.pop()
        return photos
