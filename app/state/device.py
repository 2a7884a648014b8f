"""The setting for where networks run, and word of a GPU that had to be given up."""

import logging
import sys

from PySide6.QtCore import QSettings

from app.state.messages import Messages, Notice
from models.device_choice import chosen_device, use_device

OFFERED = ("auto", "cpu", "mps" if sys.platform == "darwin" else "cuda")


class Device(logging.Handler):
    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
        saved = str(QSettings().value("device"))
        if saved in OFFERED and chosen_device() == "auto":  # --device goes before the setting
            use_device(saved)
        logging.getLogger("jigsight").addHandler(self)

    def choose(self, name: str) -> None:
        use_device(name)
        QSettings().setValue("device", name)
        self._messages.say("The next solve will use that device.")

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.noticed.emit(Notice(record.getMessage()))

    def close(self) -> None:
        logging.getLogger("jigsight").removeHandler(self)
        super().close()
