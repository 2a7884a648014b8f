"""Use My Phone. The dialog may be closed, and the page goes on until it is turned off or the window closes."""

import io

import segno
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap, QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog, QLabel, QLayout, QLineEdit, QWidget

from app.drawing.art import Art
from app.phone import addresses
from app.phone.inbox import Inbox
from app.phone.server import Server
from app.state.workspace import Workspace
from app.state.workspace.library import Switch
from app.window.look.parts import button, column, holding, label, named, row
from pipeline.errors import InputError

WIDTH_PX = 440
CODE_PX = 300
ABOUT = (
    "Your phone becomes Jigsight's camera and second screen, with nothing to install. "
    "It must be on the same network as this computer."
)
WARNING = (
    "The link is not encrypted, so use it on a home network only. "
    "Whoever has the address can change this puzzle and your recent ones."
)
NO_NETWORK = "This computer is on no home network. Connect it to the same Wi-Fi as your phone, and open this again."
WAITING = "Waiting for the phone. If the page does not open, let Jigsight through this computer's firewall."
CONNECTED = "The phone is connected. You can close this."


class PhoneDialog(QDialog):
    changed = Signal()  # on or off

    def __init__(self, window: QWidget, workspace: Workspace, art: Art, switch: Switch) -> None:
        super().__init__(window)
        self.setWindowTitle("Use My Phone")
        self._workspace = workspace
        self._art = art
        self._switch = switch
        self._inbox = Inbox(workspace)
        self.server: Server | None = None
        self.networks = named(QComboBox(), "Network")
        self.code = named(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "QR code of the address")
        self.address = named(QLineEdit(readOnly=True, alignment=Qt.AlignmentFlag.AlignCenter), "Address")
        self.status = label(centred=True)
        self.problem = label(role="error")
        self._start = button("Turn On", self.start, "primary")
        self._stop = button("Turn Off", self.stop)
        self._off = holding(column(label(ABOUT), 4, label("Network", "strong"), self.networks))
        scan = label("Scan this with your phone's camera", "heading", centred=True)
        self._on = holding(column(scan, self.code, self.address, self.status, spacing=10))
        buttons = row(None, self._stop, button("Close", self.close), self._start)
        page = holding(column(self._off, self._on, self.problem, label(WARNING, "muted"), buttons, spacing=12))
        page.setFixedWidth(WIDTH_PX)
        layout = column(page, margin=16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.server:
            self._list_networks()
        super().showEvent(event)

    def start(self) -> None:
        try:
            self.server = Server(self._workspace, self._art, self._inbox, self._switch, self.networks.currentData())
        except InputError as error:
            self._arrange(str(error))
            return
        self.server.remote.visited.connect(self._greet)
        self.code.setPixmap(_code(self.server.url, self.devicePixelRatioF()))
        self.address.setText(self.server.url)
        self.status.setText(WAITING)
        self._arrange()

    def stop(self) -> None:
        if self.server:
            self.server.stop()
            self.server = None
            self._arrange()

    def _list_networks(self) -> None:
        self.networks.clear()
        for host, network in addresses.home_addresses():
            self.networks.addItem(f"{network}: {host}", host)
        self._arrange("" if self.networks.count() else NO_NETWORK)

    def _greet(self) -> None:
        self.status.setText(CONNECTED)

    def _arrange(self, problem: str = "") -> None:
        is_on = self.server is not None
        self.problem.setText(problem)
        self._start.setEnabled(self.networks.count() > 0)
        for widget, shown in (
            (self._off, not is_on),
            (self._start, not is_on),
            (self._on, is_on),
            (self._stop, is_on),
            (self.problem, bool(problem)),
        ):
            widget.setVisible(shown)
        self.changed.emit()


def _code(url: str, ratio: float) -> QPixmap:
    """Black on white in either theme, and in whole pixels, which scanners need."""
    code = segno.make_qr(url)
    data = io.BytesIO()
    pixmap = QPixmap()
    code.save(data, kind="png", scale=int(CODE_PX * ratio // code.symbol_size()[0]))
    pixmap.loadFromData(data.getvalue())
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
