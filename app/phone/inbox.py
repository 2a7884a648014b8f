"""Photos that the phone has sent. They stay here until the puzzle has them, or the person lets them go.

Whatever stops the work on them, be it Cancel, Undo or the end of the program, they wait to be offered again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count

from PySide6.QtCore import QObject, Qt, Signal, Slot

from app.phone.spool import KeptJob, Sent, Spool
from app.state import changes
from app.state.arrivals import Arrivals, Choices
from app.state.changes import Upload
from app.state.solver import Change, Outcome
from app.state.workspace import Workspace
from pipeline.errors import InputError
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


@dataclass(eq=False)
class Batch:
    """Photos that are used together."""

    job: KeptJob
    photos: list[Sent]
    in_use: bool = False  # the solver has them
    question: Choices | None = None  # they show known pieces, and the person must say what they are


class Inbox(QObject):
    """It outlasts the server, since the solver may still have photos when that is turned off."""

    changed = Signal()
    box_taken = Signal()
    _refused = Signal(object)  # a Batch, from the solver's thread

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._document = workspace.document
        self._arrivals = Arrivals(workspace)
        self._batches: list[Batch] = []
        self._open()
        self._refused.connect(self._after_refusal, Qt.ConnectionType.QueuedConnection)
        self._document.replaced.connect(self._open)
        self._document.file_changed.connect(self._move)
        workspace.solver.working_changed.connect(self._follow_solver)

    @property
    def photos(self) -> list[Sent]:
        return [photo for batch in self._batches for photo in batch.photos]

    @property
    def is_busy(self) -> bool:
        return any(batch.in_use for batch in self._batches)

    @property
    def waiting(self) -> Batch | None:
        """The newest that needs a word from the person."""
        return next((batch for batch in reversed(self._batches) if not batch.in_use), None)

    def receive(self, job: KeptJob, uploads: Sequence[Upload]) -> None:
        """Those of the table wait for the rest of it. The others go to the solver at once."""
        photos: list[Sent] = []
        for name, data in uploads:
            photos.append(Sent(job, name if job == "box" else self._caption(name, photos), data))
            self._spool.write(photos[-1])
        batch = self._collect(job, photos, joining=job == "table")
        if job != "table":
            self.use(batch, job)
        self.changed.emit()

    def ask_where(self, uploads: Sequence[Upload]) -> None:
        """These are only a question, and so are not kept."""
        self._workspace.hand.put_down()  # or, if these are refused, the last answer would pass for theirs
        self._workspace.selection.clear()
        self._workspace.solver.request(self._arrivals.where(uploads))

    def uses(self, batch: Batch) -> dict[str, Change]:
        """By name: the answers to its question, or else its job."""
        if choices := batch.question:
            answers = {"table-now": choices.table_now, "more-pieces": choices.more_pieces}
            return answers | ({"where": choices.where} if choices.where else {})
        uploads = [Upload(photo.name, photo.data) for photo in batch.photos]
        if batch.job == "box":
            return {"box": changes.set_picture(uploads[0])}
        if batch.job == "table":
            return {"table": self._arrivals.table_now(uploads)}
        return {"add": self._arrivals.add(uploads, partial(self._ask, batch))}

    def use(self, batch: Batch, name: str) -> None:
        change = self.uses(batch)[name]

        def apply(puzzle: Puzzle, job: Job) -> Outcome:
            try:
                result = change.apply(puzzle, job)
            except InputError:
                job.check()  # after Cancel, the person would not hear why they went
                self._refused.emit(batch)
                raise
            after, then = result if isinstance(result, Outcome) else (result, None)
            return Outcome(after, partial(self._finish, batch, then))

        batch.in_use = True
        self._workspace.solver.request(change._replace(apply=apply, if_stopped=""))

    def discard(self, batch: Batch, photos: Sequence[Sent]) -> None:
        for photo in photos:
            self._spool.delete(photo)
        batch.photos = [photo for photo in batch.photos if photo not in photos]
        batch.question = None  # it was about them all
        self._batches = [each for each in self._batches if each.photos]
        self.changed.emit()

    def _collect(self, job: KeptJob, photos: list[Sent], joining: bool) -> Batch:
        """A batch of these, which is now the newest. With `joining`, it takes in the job's other waiting photos."""
        joined = [batch for batch in self._batches if joining and batch.job == job and not batch.in_use]
        batch = Batch(job, [*chain.from_iterable(each.photos for each in joined), *photos])
        self._batches = [*(each for each in self._batches if each not in joined), batch]
        return batch

    def _ask(self, batch: Batch, choices: Choices) -> None:
        batch.question = choices

    def _finish(self, batch: Batch, then: Callable[[], object] | None) -> None:
        batch.in_use = False
        batch.question = None
        if then:
            then()
        if not batch.question:
            self.discard(batch, batch.photos)
        if batch.job == "box":
            self.box_taken.emit()
        self.changed.emit()

    @Slot(object)
    def _after_refusal(self, batch: Batch) -> None:
        """The solver says why. A table may do once one bad photo is taken out, and a question has other answers."""
        batch.in_use = False
        if batch.job != "table" and not batch.question:
            self.discard(batch, batch.photos)
        self.changed.emit()

    def _follow_solver(self) -> None:
        if self.is_busy and not self._workspace.solver.working:
            for batch in self._batches:
                batch.in_use = False
            self.changed.emit()

    def _open(self) -> None:
        """Take up what was left for this project."""
        self._spool = Spool(self._document.path)
        self._batches = []
        self._take_up(self._spool.read())

    def _move(self) -> None:
        """The photos follow a project that is saved under another name."""
        old = self._spool
        new = Spool(self._document.path)
        if new.folder == old.folder:
            return
        left_there = new.read()
        for photo in self.photos:
            new.write(photo)
            old.delete(photo)
        self._spool = new
        self._take_up(left_there)

    def _take_up(self, photos: list[Sent]) -> None:
        for photo in photos:
            self._collect(photo.job, [photo], joining=photo.job != "box")
        self.changed.emit()

    def _caption(self, name: str, also_sent: Sequence[Sent]) -> str:
        """An iPhone calls every shot image.jpg, and advice tells photos apart by their names."""
        taken = {photo.name for photo in self._document.puzzle.photos if not photo.past}
        taken |= {photo.name for photo in (*self.photos, *also_sent)}
        captions = chain([name], (f"{name}, shot {number}" for number in count(2)))
        return next(caption for caption in captions if caption not in taken)
