"""The ways in which a job ends early."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.puzzle import Puzzle


class InputError(Exception):
    """Input that cannot be used. The message is for the user: it names the file, the cause and the remedy."""


class SwappedError(InputError):
    """`puzzle` has the photos all the same, and solving it offers the cure."""

    def __init__(self, message: str, puzzle: "Puzzle") -> None:
        super().__init__(message)
        self.puzzle = puzzle


class SaveError(Exception):
    """A file that could not be written, as on a full disk. The message is for the user; the old file is untouched."""


class Cancelled(Exception):
    """The person stopped the job."""
