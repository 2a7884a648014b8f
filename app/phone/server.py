"""The page's server, on one address and a thread of its own."""

import asyncio
import secrets
import socket
from threading import Thread

import uvicorn
from PySide6.QtCore import QObject

from app.drawing.art import Art
from app.phone.addresses import one_address
from app.phone.bridge import Bridge
from app.phone.guard import Guard
from app.phone.inbox import Inbox
from app.phone.remote import Remote
from app.phone.routes import Routes
from app.state.workspace import Workspace
from app.state.workspace.library import Switch
from pipeline.errors import InputError

TOKEN_BYTES = 16
MOST_CONNECTIONS = 64


class Server(QObject):
    """Listens from its making until `stop`."""

    def __init__(self, workspace: Workspace, art: Art, inbox: Inbox, switch: Switch, host: str, port: int = 0) -> None:
        listener, self.host = _listen(host, port)
        super().__init__(workspace)
        token = secrets.token_urlsafe(TOKEN_BYTES)
        self.url = f"http://{self.host}/{token}/"
        self.remote = Remote(self, workspace, art, inbox, switch)
        self._bridge = Bridge(self)
        config = uvicorn.Config(
            Guard(Routes(self.remote, self._bridge).app(token), self.host, token),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",  # the routes report their own faults, and no log may hold the token
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = Thread(target=self._run, args=(listener,), name="phone-server", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._bridge.closed = self._uvicorn.should_exit = True
        self._thread.join()
        self.deleteLater()

    def _run(self, listener: socket.socket) -> None:
        """Windows's default loop closes the listener if a phone drops out while connecting (CPython issue 93821)."""
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        with listener:
            serving = asyncio.create_task(self._uvicorn.serve([listener]))
            while not serving.done():
                await asyncio.wait([serving], timeout=0.1)
                if self._bridge.closed:  # or a phone that fell asleep while sending would hold up the window
                    for connection in list(self._uvicorn.server_state.connections):
                        connection.transport.abort()
            serving.result()


def _listen(host: str, port: int) -> tuple[socket.socket, str]:
    """With the host and port as a browser writes them."""
    address = one_address(host)
    family, name = (socket.AF_INET6, f"[{address}]") if address.version == 6 else (socket.AF_INET, str(address))
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        where = f"{name}:{port}" if port else name
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(f"Jigsight cannot listen on {where} ({cause}). Choose another address or port.") from error
    port = listener.getsockname()[1]
    return listener, name if port == 80 else f"{name}:{port}"
