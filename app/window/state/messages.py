"""What the program has to tell the person."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from app.log import EXPECTED


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    buttons: tuple[tuple[str, Callable[[], object]], ...] = ()
    until_next_solve: bool = False  # it is no longer true then
    until_next_edit: bool = False
    once: bool = False  # advice that is not given again for the same puzzle


class Messages(QObject):
    """Both signals may be emitted from any thread."""

    noticed = Signal(object)  # a Notice, which stays until it is dismissed
    said = Signal(str)  # a passing remark for the status bar

    def report(self, error: Exception) -> None:
        if isinstance(error, EXPECTED):
            self.noticed.emit(Notice(str(error), is_error=True))
