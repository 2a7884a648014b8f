"""The Help menu's About box, and its view of the log."""

from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from app import lazy, log
from app.download import SOURCE, download_folder


def show_about(window: QWidget) -> None:
    paragraphs = [
        f"<b>Jigsight {lazy.version_number()}</b>",
        "Solves a jigsaw puzzle from photos of its pieces. Your photos never leave this computer.",
        "Free software under the GNU Affero General Public License 3.0, with no warranty.",
        f"Its source is in {_link(SOURCE)}.",
    ]
    if folder := download_folder():
        paragraphs.append(f"The licences of its parts are in {_link(folder / 'licences')}.")
    box = _box(window, "About Jigsight", paragraphs)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.exec()


def show_log(window: QWidget) -> None:
    path = log.log_path()
    if not path.exists():
        _box(window, "Log", [f"Nothing has gone wrong so far. Errors will be noted in {escape(str(path))}."]).exec()
        return
    paragraphs = [
        f"Unexpected errors are noted in {_link(path)}.",
        f"To report one, send that file from {_link(path.parent, 'its folder')}. It may name your files.",
    ]
    box = _box(window, "Log", paragraphs)
    box.setDetailedText(path.read_text(encoding="utf-8", errors="replace"))
    box.exec()


def _box(window: QWidget, title: str, paragraphs: list[str]) -> QMessageBox:
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    box = QMessageBox(QMessageBox.Icon.Information, title, text, QMessageBox.StandardButton.Close, window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _link(path: Path, text: str = "") -> str:
    return f'<a href="{path.as_uri()}">{escape(text or str(path))}</a>'
