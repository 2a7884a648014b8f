"""From the server's thread to the main one, where alone the workspace may be touched."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot
from starlette.exceptions import HTTPException

Result = TypeVar("Result")
CHECK_SECONDS = 0.1


class Bridge(QObject):
    _asked = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.closed = False
        self._asked.connect(self._run, Qt.ConnectionType.QueuedConnection)

    async def call(self, work: Callable[[], Result]) -> Result:
        """It gives up once the bridge is closed, since the main thread is then waiting for the server's."""
        future: Future[Result] = Future()
        self._asked.emit(work, future)
        answer = asyncio.wrap_future(future)
        while not answer.done():
            if self.closed and future.cancel():
                raise HTTPException(503, "Jigsight has stopped.")
            await asyncio.wait([answer], timeout=CHECK_SECONDS)
        return answer.result()

    @Slot(object, object)
    def _run(self, work: Callable[[], Any], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
