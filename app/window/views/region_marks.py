"""Joined work and unread card on a photo: the first has a thick edge and a tint, the second stripes.

Joined work whose place is known is not marked, so that nothing hides it or its gaps.
"""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QTransform

from app.drawing import badges, palette
from app.drawing.images import to_polygon
from pipeline.export.regions import Rect, Region, place_labels, regions_in
from pipeline.puzzle import Puzzle

JOINED_LINE_PX = 2.5
UNREAD_LINE_PX = 1
STRIPES_PX = 8  # from one stripe to the next
LABEL_PX = 16


def regions_to_mark(puzzle: Puzzle, photo: int, turned: QTransform) -> list[Region]:
    """They are turned beforehand, since their labels stay level."""
    regions = regions_in(replace(puzzle, groups=tuple(group for group in puzzle.groups if not group.placed)), photo)
    turn = [[turned.m11(), turned.m12()], [turned.m21(), turned.m22()]]
    return [replace(region, outlines=tuple(ring @ turn for ring in region.outlines)) for region in regions]


def draw_regions(painter: QPainter, regions: Sequence[Region], to_view: QTransform) -> None:
    for region in regions:
        rings = [to_view.map(to_polygon(ring)) for ring in region.outlines]
        area = QPainterPath()
        for ring in rings:
            area.addPolygon(ring)
        if region.joined:
            colour = palette.JOINED
            fill = QBrush(palette.faded(palette.JOINED, 60))
            width = JOINED_LINE_PX
        else:
            colour = palette.UNREAD
            fill = badges.hatching(STRIPES_PX, palette.UNREAD.rgb())
            width = UNREAD_LINE_PX
        painter.fillPath(area, fill)
        for ring in rings:
            badges.draw_halo(painter, ring, colour, width)


def draw_region_labels(painter: QPainter, regions: Sequence[Region], to_view: QTransform, room: QRectF) -> None:
    origin = to_view.map(QPointF(0, 0))
    room = room.translated(-origin)
    inside = Rect(room.left(), room.top(), room.right(), room.bottom())
    for label in place_labels(regions, to_view.m11(), inside, LABEL_PX, lambda t: badges.label_width(t, LABEL_PX)):
        colour = palette.JOINED if label.region.joined else palette.UNREAD
        badges.draw_label(painter, origin + QPointF(*label.center), label.text, colour, LABEL_PX)
