"""Photos from the phone, on the disk until the puzzle has them. Each project has a folder."""

import hashlib
import logging
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from app.state import autosave
from pipeline.errors import InputError, SaveError
from pipeline.system.disk import make_folder, replacing

KeptJob = Literal["add", "box", "table"]  # the button with which it was taken
SUFFIX = ".upload"


class Sent(msgspec.Struct, frozen=True):
    job: KeptJob
    name: str
    data: bytes
    id: str = msgspec.field(default_factory=lambda: f"{time.time_ns()}-{secrets.token_hex(4)}")  # oldest sorts first


class Spool:
    def __init__(self, project: Path | None) -> None:
        key = hashlib.sha256(os.fsencode(os.path.realpath(project))).hexdigest()[:16] if project else "unsaved"
        self.folder = autosave.recovery_folder().with_name("inbox") / key

    def read(self) -> list[Sent]:
        photos = []
        with suppress(OSError):  # there is no folder until a photo has come
            for path in sorted(self.folder.glob(f"*{SUFFIX}")):
                try:
                    photo = msgspec.msgpack.decode(path.read_bytes(), type=Sent)
                    photos.append(msgspec.structs.replace(photo, id=path.stem))
                except (OSError, msgspec.DecodeError):
                    _warn(f"A photo from the phone cannot be read from {path}. Delete that file, and take it again.")
        return photos

    def write(self, photo: Sent) -> None:
        """If it fails, the photo can still be used from memory."""
        try:
            make_folder(self.folder)
            with replacing(self._path(photo)) as file:
                file.write(msgspec.msgpack.encode(photo))
        except (InputError, SaveError):
            _warn(f"{self.folder} cannot be written, so photos that are still waiting are lost when Jigsight stops.")

    def delete(self, photo: Sent) -> None:
        with suppress(OSError):
            self._path(photo).unlink()
            self.folder.rmdir()  # refused until it is empty

    def _path(self, photo: Sent) -> Path:
        return self.folder / f"{photo.id}{SUFFIX}"


def _warn(text: str) -> None:
    logging.getLogger("jigsight").warning("%s", text)  # to the phone, the window and the terminal
