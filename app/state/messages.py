"""What the program has to tell the person."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from app.log import EXPECTED


@dataclass(frozen=True)
class Button:
    text: str
    run: Callable[[], object] = field(compare=False)
    on_phone: bool = False  # it needs nobody at the computer


class Notice(NamedTuple):
    """A banner, which stays until it is answered or outdated. Equal ones are shown once."""

    text: str
    is_error: bool = False
    buttons: tuple[Button, ...] = ()
    cause: object = None  # tells apart those that read alike, such as the notes on two photos of one name
    until_next_solve: bool = False  # it is no longer true then
    until_next_edit: bool = False
    once: bool = False  # advice that is not given again for the same puzzle


class Remark(NamedTuple):
    """A passing word, as for a status bar."""

    text: str
    about_keys: str = ""  # a further sentence, for a view that has a keyboard
    is_pending: bool = False  # it tells of work under way, and stays until the next remark


class Messages(QObject):
    """The signals may be emitted from any thread."""

    noticed = Signal(object)  # a Notice
    withdrawn = Signal(object)  # the cause of notices that no longer stand
    said = Signal(object)  # a Remark
    unseen_asked_for = Signal()  # the person wants the list of pieces that the latest photos do not show

    def say(self, text: str, about_keys: str = "", is_pending: bool = False) -> None:
        self.said.emit(Remark(text, about_keys, is_pending))

    def report(self, error: Exception) -> None:
        if isinstance(error, EXPECTED):
            self.noticed.emit(Notice(str(error), is_error=True))
