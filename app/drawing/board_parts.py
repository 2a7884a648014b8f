"""All of the board but its loose pieces: empty cells, the picture, the grid and its numbers, and the built work."""

from collections.abc import Collection

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from app.drawing import badges, palette
from app.drawing.art import GroupArt
from app.drawing.board_layout import BoardLayout
from app.drawing.images import sharp_enough
from app.drawing.palette import Colours
from pipeline.board import SURE, Cell, beside
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle

NUMBER_PX = 22  # the least room for a row's or column's number
FILLED_OPACITY = 150  # of 255: the tint of a cell that is filled, but that no photo shows
LABEL_PX = 16


def draw_ground(painter: QPainter, view: QTransform, cells: BoardLayout, colours: Colours) -> None:
    if not cells.layout.has_cells:
        painter.fillPath(_path(view.map(cells.edge)), QColor(colours.empty_cell))
        return
    painter.fillRect(view.mapRect(cells.main), QColor(colours.empty_cell))
    for spot in cells.layout.board.spots.values():
        if spot.island:
            painter.fillRect(view.mapRect(cells.site_rect(spot)).toAlignedRect(), QColor(colours.empty_cell))
    draw_grid(painter, view, cells, QColor(colours.canvas))


def draw_picture(painter: QPainter, view: QTransform, cells: BoardLayout, picture: QImage, opacity: float) -> None:
    painter.save()
    painter.setOpacity(opacity)
    if not cells.layout.has_cells:
        painter.setClipPath(_path(view.map(cells.edge)), Qt.ClipOperation.IntersectClip)
    painter.setTransform(cells.turned * view)
    painter.drawImage(cells.turned.inverted()[0].mapRect(cells.main), picture)
    painter.restore()


def _path(ring: QPolygonF) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(ring)
    return path


def draw_grid(painter: QPainter, view: QTransform, cells: BoardLayout, colour: QColor) -> None:
    main, xs, ys = _lines(view, cells)
    painter.setPen(QPen(colour, 0))
    painter.drawLines([QLineF(round(x) + 0.5, main.top(), round(x) + 0.5, main.bottom()) for x in xs])
    painter.drawLines([QLineF(main.left(), round(y) + 0.5, main.right(), round(y) + 0.5) for y in ys])


def draw_rulers(painter: QPainter, view: QTransform, cells: BoardLayout, colours: Colours) -> None:
    """Rows and columns as the board is turned, from 1. They stay in sight when the view is zoomed in."""
    main, xs, ys = _lines(view, cells)
    painter.setFont(badges.font(10))
    painter.setPen(QColor(colours.muted))
    for island, rect in cells.islands.items():
        if view.m11() > 16:
            painter.drawText(view.map(rect.topLeft()) - QPointF(0, 4 + 0.2 * view.m11()), f"Island {island}")
    if main.isEmpty():
        return
    top = max(main.top() - 17, 0)
    left = max(main.left() - 19, 0)
    for ruler, lines, across in (
        (QRectF(main.left(), top, main.width(), 16), xs, True),
        (QRectF(left, main.top(), 18, main.height()), ys, False),
    ):
        if not (top if across else left):
            painter.fillRect(ruler, QColor(colours.canvas))
        step = lines[1] - lines[0]
        every = next((n for n in (1, 2, 5, 10) if n * step >= NUMBER_PX), 20)
        for number in range(every, len(lines), every):
            middle = lines[number] - step / 2
            label = QRectF(0, 0, 40, 16)
            label.moveCenter(QPointF(middle, ruler.center().y()) if across else QPointF(ruler.center().x(), middle))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, str(number))


def _lines(view: QTransform, cells: BoardLayout) -> tuple[QRectF, list[float], list[float]]:
    main = view.mapRect(cells.main)
    rows, cols = cells.layout.shown_grid
    xs = [main.left() + main.width() * col / cols for col in range(cols + 1)] if cols else []
    ys = [main.top() + main.height() * row / rows for row in range(rows + 1)] if rows else []
    return main, xs, ys


def draw_groups(
    painter: QPainter, view: QTransform, cells: BoardLayout, groups: Collection[Group], art: GroupArt
) -> None:
    for group in groups:
        draw_group(painter, cells.from_group(group) * view, group, art)


def draw_marked_cells(
    painter: QPainter, view: QTransform, cells: BoardLayout, puzzle: Puzzle, colours: Colours
) -> None:
    """Those that the person says are filled or open, where the photos show otherwise."""
    in_groups = {cell for group in puzzle.groups for cell in group.cells or ()}
    for cell, filled in puzzle.board.marks.items():
        if filled != (cell in in_groups):
            colour = palette.faded(palette.JOINED, FILLED_OPACITY) if filled else QColor(colours.empty_cell)
            painter.fillRect(view.mapRect(cells.rect(cell)), colour)


def draw_group(painter: QPainter, from_cells: QTransform, group: Group, art: GroupArt) -> None:
    if patch := art.patches.get(group.id):
        pose = patch.to_cells_of(group) * from_cells
        longest = max(pose.mapRect(patch.rect).size().toTuple()) * painter.device().devicePixelRatioF()
        painter.save()
        painter.setTransform(pose)
        painter.drawImage(patch.rect, sharp_enough(patch.pyramid, longest))
        painter.restore()


def draw_group_marks(painter: QPainter, view: QTransform, cells: BoardLayout, groups: Collection[Group]) -> None:
    """Only those whose place is in doubt are edged."""
    groups = [group for group in groups if not group.placed or group.confidence < SURE]
    for group in groups:
        outline_group(painter, cells.from_group(group) * view, group, palette.DOUBTFUL, 1)
    for group in groups:
        rect = view.mapRect(cells.group_rect(group))
        text = "Place in doubt" if group.placed else "No place yet"
        text = text if badges.label_width(text, LABEL_PX) < rect.width() + view.m11() else "?"
        above = QPointF(rect.center().x(), rect.top() - 0.75 * LABEL_PX)
        badges.draw_label(painter, above, text, palette.DOUBTFUL, LABEL_PX)


def outline_group(painter: QPainter, from_cells: QTransform, group: Group, colour: QColor, width: float) -> None:
    badges.draw_halo_lines(painter, [from_cells.map(line) for line in _rim(set(group.lattice.cells))], colour, width)


def _rim(cells: Collection[Cell]) -> list[QLineF]:
    lines = []
    for row, col in cells:
        corners = (col, row), (col + 1, row), (col + 1, row + 1), (col, row + 1), (col, row)
        lines += [
            QLineF(*corners[side], *corners[side + 1]) for side in range(4) if beside((row, col), side) not in cells
        ]
    return lines
