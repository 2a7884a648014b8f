"""The person's projects: the recent ones, and going from one to another with nobody there to answer a dialog."""

import os
import time
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QSettings

from app.state.display import last_chose_no_spoilers
from app.state.workspace import Workspace
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle
from pipeline.system.disk import make_folder

RECENT_COUNT = 6

Switch = Callable[[Path | None], None]  # opens that project, or starts a new one


def own_folder() -> Path:
    """For projects that nobody has named."""
    return user_documents_path() / "Jigsight"


def recent() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names if Path(name).is_file()] if isinstance(names, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent()])
    QSettings().setValue("recent", [str(each) for each in paths][:RECENT_COUNT])


def switch(workspace: Workspace, path: Path | None, present: ProjectFile | None) -> ProjectFile:
    """Save the open puzzle, whose file is `present`, and then open another or start one. Returns that one's file.

    It all happens in one go, so that no edit can come between the saving and the leaving.
    """
    document = workspace.document
    opened = ProjectFile(path) if path else None
    puzzle = opened.open() if opened else Puzzle(no_spoilers=last_chose_no_spoilers())
    if document.unsaved:
        document.mark_saved(document.puzzle, (present or _new_file()).save(document.puzzle))
    file = opened or _new_file()
    for each in filter(None, (document.path, path)):
        remember(each)
    workspace.open(puzzle, file.path)
    return file


def _new_file() -> ProjectFile:
    make_folder(own_folder())
    stem = time.strftime("Puzzle of %d %B")
    stems = chain([stem], (f"{stem} ({number})" for number in count(2)))
    paths = (own_folder() / f"{each}.jigsight" for each in stems)
    return ProjectFile(next(path for path in paths if not os.path.lexists(path)))
