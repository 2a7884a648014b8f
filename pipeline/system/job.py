"""What a long task needs from its caller: where the models are, whom to tell, and when to stop."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from pipeline.board import Board
from pipeline.errors import Cancelled
from pipeline.puzzle import Puzzle


class Progress(NamedTuple):
    stage: str  # as shown to the user, such as "Finding pieces"
    done: int
    total: int  # 0 where the length is unknown


@dataclass(frozen=True)
class Job:
    """The callbacks run on the thread that the job was given to."""

    models: Path | None = None  # a folder written by `jigsight train`
    on_progress: Callable[[Progress], None] | None = None
    on_preview: Callable[[Puzzle], None] | None = None  # boxes, then a first board, as soon as they exist
    stop: Event = field(default_factory=Event)
    on_board: Callable[[Board], None] | None = None  # set by `showing`

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Tell of progress. Stages call this at least twice a second, since it is also where they are cancelled."""
        self.check()
        if self.on_progress:
            self.on_progress(Progress(stage, done, total))

    def check(self) -> None:
        """Be cancelled, without a word of progress: for work that is a part of several stages."""
        if self.stop.is_set():
            raise Cancelled

    def preview(self, puzzle: Puzzle) -> None:
        if self.on_preview:
            self.on_preview(puzzle)

    def showing(self, puzzle: Puzzle) -> "Job":
        """For stages that know only evidence: their unfinished boards are previewed, if the puzzle has none yet."""
        if puzzle.board.placed or not self.on_preview:
            return self
        return replace(self, on_board=lambda board: self.preview(replace(puzzle, board=board)))
