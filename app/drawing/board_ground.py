"""What lies under and around the pieces of the board: empty cells, the picture, the grid and its numbers."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from app.drawing.badges import font
from app.drawing.board_layout import BoardLayout
from app.drawing.palette import Colours

NUMBER_PX = 22  # the least room for a row's or column's number


def draw_ground(painter: QPainter, view: QTransform, cells: BoardLayout, colours: Colours) -> None:
    painter.fillRect(view.mapRect(cells.main), QColor(colours.empty_cell))
    for spot in cells.layout.board.spots.values():
        if spot.island:
            painter.fillRect(view.mapRect(cells.spot_rect(spot)).toAlignedRect(), QColor(colours.empty_cell))
    draw_grid(painter, view, cells, QColor(colours.canvas))


def draw_picture(painter: QPainter, view: QTransform, cells: BoardLayout, picture: QImage, opacity: float) -> None:
    painter.save()
    painter.setOpacity(opacity)
    painter.setTransform(cells.turned * view)
    painter.drawImage(cells.turned.inverted()[0].mapRect(cells.main), picture)
    painter.restore()


def draw_grid(painter: QPainter, view: QTransform, cells: BoardLayout, colour: QColor) -> None:
    main, xs, ys = _lines(view, cells)
    painter.setPen(QPen(colour, 0))
    painter.drawLines([QLineF(round(x) + 0.5, main.top(), round(x) + 0.5, main.bottom()) for x in xs])
    painter.drawLines([QLineF(main.left(), round(y) + 0.5, main.right(), round(y) + 0.5) for y in ys])


def draw_rulers(painter: QPainter, view: QTransform, cells: BoardLayout, colours: Colours) -> None:
    """Rows and columns as the board is turned, from 1. They stay in sight when the view is zoomed in."""
    main, xs, ys = _lines(view, cells)
    painter.setFont(font(10))
    painter.setPen(QColor(colours.muted))
    for island, rect in cells.islands.items():
        if view.m11() > 16:
            painter.drawText(view.map(rect.topLeft()) - QPointF(0, 4 + 0.2 * view.m11()), f"Island {island}")
    if main.isEmpty():
        return
    top, left = max(main.top() - 17, 0), max(main.left() - 19, 0)
    for ruler, lines, across in (
        (QRectF(main.left(), top, main.width(), 16), xs, True),
        (QRectF(left, main.top(), 18, main.height()), ys, False),
    ):
        if not (top if across else left):
            painter.fillRect(ruler, QColor(colours.canvas))
        step = lines[1] - lines[0]
        every = next((n for n in (1, 2, 5, 10) if n * step >= NUMBER_PX), 20)
        for number in range(every, len(lines), every):
            middle, label = lines[number] - step / 2, QRectF(0, 0, 40, 16)
            label.moveCenter(QPointF(middle, ruler.center().y()) if across else QPointF(ruler.center().x(), middle))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, str(number))


def _lines(view: QTransform, cells: BoardLayout) -> tuple[QRectF, list[float], list[float]]:
    main = view.mapRect(cells.main)
    rows, cols = cells.layout.shown_grid
    xs = [main.left() + main.width() * col / cols for col in range(cols + 1)] if cols else []
    ys = [main.top() + main.height() * row / rows for row in range(rows + 1)] if rows else []
    return main, xs, ys
