"""A project's file, which other programs may be saving too."""

import logging
import os
import zipfile
from itertools import count
from pathlib import Path

from pipeline.project.reading import BAD_ZIP, open_project
from pipeline.project.writing import write_project
from pipeline.puzzle import Puzzle
from pipeline.system.disk import locked, move, replacing

KEPT_BOTH = "%s was changed by another program, so this work is now saved as %s."


class ProjectFile:
    """It never replaces a save that it has not seen. It has seen what lies at `path` when it is made."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = _version_of(path)

    def open(self) -> Puzzle:
        self._seen = _version_of(self.path)  # first, so that a save in between counts as unseen
        return open_project(self.path)

    def has_changed(self) -> bool:
        return _version_of(self.path) not in (None, self._seen)

    def save(self, puzzle: Puzzle) -> Path:
        """Returns `path`. If the file has changed, that is NAME-2 from now on, and the logger gets a warning."""
        with replacing(self.path, self._land) as file:
            write_project(puzzle, file, self.path)
        return self.path

    def _land(self, whole: Path, target: Path) -> None:
        """The check comes last, since another save may land while this one is being written."""
        version = _version_of(whole)
        with locked(target):
            landing = _free_name(target) if self.has_changed() else target
            move(whole, landing)
            self._seen = version
        if landing != target:
            self.path = self.path.with_name(landing.name) if self.path.parent.samefile(landing.parent) else landing
            logging.getLogger("jigsight").warning(KEPT_BOTH, target.name, landing.name)


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(name for name in names if not os.path.lexists(name))


def _version_of(path: Path) -> int | None:
    """By the zip's checksums: a memory card keeps times to two seconds, and a sync program changes them for nothing.

    None if there is no file.
    """
    if not os.path.isfile(path):  # noqa: PTH113 - Path's own raises where it may not look
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            return hash(tuple((member.filename, member.CRC) for member in archive.infolist()))
    except (*BAD_ZIP, ValueError):
        return 0
