"""Where the person was in a project. It is kept in the settings, since looking about is no change to save."""

import hashlib
import os
from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings


class Bookmark(msgspec.Struct):
    piece: int | None = None
    last_laid: int | None = None
    table_turn: int = 0
    is_all: bool = False

    @classmethod
    def of(cls, project: Path) -> "Bookmark":
        try:
            return msgspec.json.decode(str(QSettings().value(key_of(project), "{}")), type=cls)
        except msgspec.DecodeError:  # the settings are a text file, which anyone may have edited
            return cls()

    def leave_in(self, project: Path) -> None:
        QSettings().setValue(key_of(project), msgspec.json.encode(self).decode())


def key_of(project: Path) -> str:
    return f"bookmarks/{hashlib.sha256(os.fsencode(os.path.realpath(project))).hexdigest()[:16]}"
