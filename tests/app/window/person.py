"""Works the window as a person does: through the mouse, the keys and the dialogs."""

import time

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from app.drawing.images import to_pixels
from app.state.worker import Worker
from pipeline.core.lattice import centres_of

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
PATIENCE_SECONDS = 600


class Person:
    def __init__(self, window):
        self.window, self.workspace = window, window.workspace
        self.photo, self.board, self.tray = window.views.photo, window.views.board, window.views.tray
        self.selection, self.document = self.workspace.selection, self.workspace.document
        self.workbench, self.inspector = window.workbench, window.workbench.inspector
        window.resize(1366, 736)
        window.show()
        self._return_to_window()

    @property
    def spots(self):
        return self.document.puzzle.board.spots

    def piece_in(self, row, col):
        return self.document.puzzle.board.occupants().get((0, row, col))

    def cell(self, row, col):
        return self.board.view.map(self.board.cells.rect((row, col)).center())

    def on_table(self, group, row, col):
        """The middle of a cell of a group's lattice, in the photo pane."""
        photo = self.document.puzzle.photo_index(group.photo_id)
        return self.photo.point_in(photo, *group.lattice.in_photo(centres_of([(row, col)]))[0])

    def open_panel(self, name):
        bar = self.workbench.tabs.tabBar()
        self.click(bar, bar.tabRect([bar.tabText(index) for index in range(bar.count())].index(name)).center())

    def in_tray(self, piece_id):
        model = self.tray.model()
        return QPointF(self.tray.visualRect(model.index(model.ids.index(piece_id))).center())

    def look_at(self, puzzle):
        self.document.reset(puzzle, saved=True)
        self.wait()
        return self

    def wait(self, until=None):
        """By default, until all background work is done."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        QApplication.processEvents()
        workers = self.workspace.findChildren(Worker)
        while not until() if until else any(worker.busy for worker in workers):
            assert time.monotonic() < deadline
            time.sleep(0.008)
            QApplication.processEvents()
        QApplication.processEvents()

    def press(self, *keys, wait=True):
        for each in keys:
            self._return_to_window()
            combination = QKeySequence(each)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            if wait:
                self.wait()

    def click(self, view, point=None, modifiers=PLAIN, wait=True):
        QTest.mouseClick(view, LEFT, modifiers, QPoint() if point is None else QPointF(point).toPoint())
        if wait:
            self.wait()

    def hold(self, view, start, end, modifiers=PLAIN, button=LEFT):
        QTest.mousePress(view, button, modifiers, start.toPoint())
        for point in ((start + end) / 2, end):
            QTest.mouseMove(view, point.toPoint())
            view.repaint()

    def drag(self, view, start, end, modifiers=PLAIN, button=LEFT):
        self.hold(view, start, end, modifiers, button)
        self.release(view, end, modifiers, button)

    def release(self, view, point, modifiers=PLAIN, button=LEFT):
        QTest.mouseRelease(view, button, modifiers, point.toPoint())
        self.wait()

    def scroll(self, view, point, notches=0, pixels=None):
        """A wheel's notches, or two fingers on a trackpad."""
        phase = Qt.ScrollPhase.ScrollUpdate if pixels else Qt.ScrollPhase.NoScrollPhase
        deltas = pixels or QPoint(), QPoint(0, round(120 * notches))
        event = QWheelEvent(point, view.mapToGlobal(point), *deltas, Qt.MouseButton.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(view, event)

    def drop_files(self, *paths, on=None):
        data, action = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        QApplication.sendEvent(on or self.window, QDragEnterEvent(QPoint(9, 9), action, data, LEFT, PLAIN))
        QApplication.sendEvent(on or self.window, QDropEvent(QPointF(9, 9), action, data, LEFT, PLAIN))

    def push(self, text, within=None):
        """Click the visible button with this text."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        button = next(each for each in buttons if each.isVisible() and text in each.text().replace("&", ""))
        QTest.mouseClick(button, LEFT)

    def will_answer(self, *answers):
        """For each of the next dialogs: a button's text, a path to type, or a function of the dialog."""

        def answer(before=None, rest=answers):
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog is before:
                QTimer.singleShot(5, self.window, lambda: answer(before, rest))
                return
            if rest[1:]:
                QTimer.singleShot(5, self.window, lambda: answer(dialog, rest[1:]))
            try:
                self._answer(dialog, rest[0])
            finally:
                if dialog.isVisible():
                    dialog.reject()

        QTimer.singleShot(0, self.window, answer)

    def _answer(self, dialog, answer):
        if callable(answer):
            answer(dialog)
        elif isinstance(answer, str):
            self.push(answer, dialog)
        else:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
            dialog.accept()

    def _return_to_window(self):
        """With no window manager, nothing else gives the keyboard back after a dialog."""
        self.window.activateWindow()
        self.wait(lambda: QApplication.focusWindow() is self.window.windowHandle())


def seen_from(view, other, point):
    """A point of `other` in the pixels of `view`."""
    return view.mapFromGlobal(other.mapToGlobal(QPointF(point)))


def pixels(widget):
    return to_pixels(widget.grab().toImage())[..., :3]


def shows(widget, colour, near=None, within=30):
    """Anywhere, or near a point."""
    seen = pixels(widget) if near is None else around(widget, near, within)
    return (seen == colour.getRgb()[:3]).all(axis=2).sum() > (20 if near is None else 3)


def around(widget, point, reach):
    x, y = QPointF(point).toPoint().toTuple()
    return pixels(widget)[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach].astype(int)
