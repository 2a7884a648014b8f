"""The photos side by side, with every piece marked where it lies on the table."""

from collections.abc import Collection, Sequence
from itertools import groupby

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
)

from app.drawing import badges, palette
from app.drawing.art import Art
from app.drawing.images import to_polygon
from app.drawing.laid_work import draw_laid_work
from app.drawing.scene import Placed
from app.drawing.sets import draw_sets
from app.drawing.table_scene import MARGIN, Carry, TableScene, photo_rect
from app.state import changes
from app.state.advisor import LETTERS
from app.state.sorting import pieces_of
from app.state.table import Gap, table_photos
from app.state.workspace import Workspace
from app.window.look.theme import Theme
from app.window.views.canvas import Gesture
from app.window.views.gestures import PickOrPan, RubberBand
from app.window.views.piece_view import EXTEND, MAX_HALO_OUTLINES, ZOOM_BELOW_PX, PieceView
from app.window.views.region_marks import draw_region_labels, draw_regions, regions_to_mark
from pipeline.export.regions import Region

LOCATOR_PX = 110
INSET_PX = 8  # of the locator, from the view's edges
DIMMING = QColor(10, 12, 18, 120)
BOX = QColor(255, 255, 255, 190)


class PhotoView(PieceView):
    scene: TableScene

    def __init__(self, workspace: Workspace, art: Art, theme: Theme) -> None:
        super().__init__(TableScene(workspace, art, QSizeF(1, 1)), theme, "Photo")
        self._arranged: tuple[object, ...] = ()
        self._photo_ids: list[str] = []
        self._turn = 0
        self._is_plain = True  # nothing is picked, so all that was found is marked
        self._regions: dict[int, list[Region]] = {}
        self._hovered_gap: Gap | None = None
        for source in (art.photos, art.groups):
            source.changed.connect(self.invalidate)
        workspace.display.changed.connect(self._follow_turn)
        workspace.display.pile_changed.connect(self._show_pile)
        workspace.hand.changed.connect(self._follow_pick)  # the hand passes on a change of selection
        workspace.advisor.tried.connect(self._show_trial)
        for signal in (workspace.hand.changed, workspace.display.hints_changed):
            signal.connect(self._show_gap)

    @property
    def frames(self) -> dict[int, QRectF]:
        return self.scene.frames

    def refresh(self) -> None:
        """The pieces lie still in their photos, whatever happens to the board."""
        puzzle = self.workspace.document.shown
        photos = table_photos(puzzle)
        photo_ids = [photo.id for photo in photos.values()]
        if photo_ids != self._photo_ids:  # a view that is zoomed in might be left on bare ground
            self._photo_ids = photo_ids
            self.fitted = True
        if self.fitted:  # or a resize could slide another photo under a view that is zoomed in
            self.scene.room = QSizeF(self.size())
        self._hovered_gap = None
        shown = puzzle.photos, photo_ids, puzzle.groups, puzzle.unread, self.scene.art.pieces.sprites, self.scene.room
        if (shown, self._turn) == self._arranged:
            self.scene.follow_board()
            self.invalidate()
        else:
            self._arranged = shown, self._turn
            super().refresh()
            self._regions = {index: regions_to_mark(puzzle, index, self.scene.turned) for index in photos}

    def bounds(self) -> QRectF:
        return self.scene.bounds

    def fit(self) -> None:
        super().fit()
        self.refresh()

    def show_photo(self, index: int) -> None:
        if index in self.frames:
            self.bring_into_view(self.frames[index], least_scale=float("inf"))

    def point_in(self, photo: int, x: float, y: float) -> QPointF:
        """Where a pixel of a photo is in this view."""
        return (self.scene.poses[photo] * self.view).map(QPointF(x, y))

    def surroundings(self, placed: Placed, scale: float) -> QRectF:
        """Its whole photo where that fits, since this shows where on the table it lies; and its gap."""
        frame = self.frames[placed.piece.photo]
        gap = self.scene.gap
        fits = frame.width() * scale <= self.width() and frame.height() * scale <= self.height()
        around = frame if fits else super().surroundings(placed, scale)
        return around | self._round(gap) if gap and placed.piece.id == self.workspace.selection.piece else around

    def paint_scene(self, painter: QPainter, view: QTransform, detailed: bool) -> None:
        self._paint_photos(painter, view, detailed)
        if not detailed:
            return
        for index, regions in self._regions.items():
            draw_regions(painter, regions, self._from_turned(index) * view)
        seen = self.pieces_seen(view)
        laid = self.workspace.document.shown.board.laid
        draw_laid_work(painter, view, self.scene, seen)
        draw_sets(painter, view, self.scene, seen)
        is_plain = self._is_plain and not self.workspace.display.sort_by
        if is_plain:
            _draw_boxes(painter, view, [placed for placed in seen if placed.piece.id not in laid], BOX, QBrush())
        if pile := self.workspace.display.pile:
            ringed = pieces_of(self.workspace.document.shown, pile)
            self._spotlight(painter, view, ringed, palette.MOVED)
            seen = [placed for placed in seen if placed.piece.id in ringed]
        if len(self.workspace.selection.pieces) > 1:
            self._spotlight(painter, view, set(self.workspace.selection.pieces), palette.SELECTED)
        for index, regions in (
            self._regions.items() if is_plain and not pile else ()
        ):  # a label might hide a ringed piece
            in_sight = view.mapRect(self.frames[index]) & QRectF(self.rect())
            draw_region_labels(painter, regions, self._from_turned(index) * view, in_sight)
        self.scene.draw_overlays(painter, view, seen)
        self.draw_all_badges(painter, view, seen)

    def paint_marks(self, painter: QPainter) -> None:
        if self.prompt:
            self.prompt.paint(painter, active=self.gesture is None)
            return
        selection = self.workspace.selection
        advisor = self.workspace.advisor
        gap = self.scene.gap
        lettered = zip(LETTERS, advisor.suggestions, strict=False)
        others = [(letter, each) for letter, each in lettered if each.piece != selection.piece]
        suggested = self.in_sight({each.piece for _, each in others}, self.view)
        piece = self.scene.ringed_piece
        if carry := self.scene.carry:
            self._paint_carry(painter, carry)
        elif piece or others or gap:
            lit = [placed.outline(self.view) for placed in (*suggested, *([piece] if piece else []))]
            self._dim(painter, self.view, [*lit, *([self.view.map(self.scene.outline_of(gap))] if gap else [])])
        self.draw_outlines(painter, self.view, suggested, palette.SUGGESTED)
        for letter, each in reversed(others):
            if each.piece in self.placed:
                self.draw_side(painter, each.piece, each.side, palette.SUGGESTED)
                height = 24 if each == advisor.trial else 16
                above = QPointF(0, 0.6 * self.placed[each.piece].size * self.view.m11() + height / 2)
                badges.draw_label(painter, self.point_of(each.piece) - above, letter, palette.SUGGESTED, height)
        self._paint_group(painter)
        if self._hovered_gap and not self.gesture:
            badges.draw_halo(painter, self.view.map(self.scene.outline_of(self._hovered_gap)), badges.WHITE, 1.5)
        super().paint_marks(painter)
        self._paint_the_way(painter, piece, gap)
        badges.draw_up_arrows(painter, map(self.view.map, self.scene.pointing_arrows()))
        self._paint_locator(painter)

    def start_adding(self) -> None:
        """The next box drawn, with the mouse or the keys, marks a piece that was missed."""
        self.ask_for_box("Drag a box around the missed piece", self._add_piece)

    def begin_gesture(self, event: QMouseEvent) -> Gesture:
        if self.prompt:
            return RubberBand(event.position(), self._add_piece)
        if event.modifiers() & EXTEND:
            return RubberBand.selecting(self, event.position())
        return PickOrPan(self, event.position())

    def hover(self, point: QPointF | None) -> None:
        self.setCursor(Qt.CursorShape.CrossCursor if self.prompt else Qt.CursorShape.ArrowCursor)
        super().hover(point)
        gap = self.scene.gap_at(self.to_scene(point)) if point and self.workspace.document.shown.groups else None
        if gap or self._hovered_gap:
            self._hovered_gap = gap
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _follow_turn(self) -> None:
        if self._turn != self.workspace.display.table_turn:
            self._turn = self.workspace.display.table_turn
            self.fit()

    def _follow_pick(self) -> None:
        is_plain = self.workspace.selection.is_empty and not self.workspace.hand.answer
        if is_plain != self._is_plain:
            self._is_plain = is_plain
            self.invalidate()

    def _show_pile(self) -> None:
        display = self.workspace.display
        members = pieces_of(self.workspace.document.shown, display.pile) if display.pile else set()
        bounds = QRectF()
        for piece_id in members & self.placed.keys():
            bounds |= self.placed[piece_id].pose.mapRect(self.placed[piece_id].sprite.box)
        if not bounds.isNull():
            self.bring_into_view(bounds)
        elif display.sort_by:
            self.fit()

    def _from_turned(self, index: int) -> QTransform:
        return self.scene.turned.inverted()[0] * self.scene.poses[index]

    def _draw_photo(self, painter: QPainter, view: QTransform, index: int, image: QImage) -> None:
        painter.setTransform(self.scene.poses[index] * view)
        painter.drawImage(photo_rect(self.workspace.document.shown.photos[index]), image)
        painter.resetTransform()

    def _paint_carry(self, painter: QPainter, carry: Carry) -> None:
        outlines = [self.view.map(outline) for outline in carry if outline is not None]
        self._dim(painter, self.view, outlines)
        if carry.end is not None:
            start, end = (outline.boundingRect() for outline in outlines)
            clear = min(start.width(), start.height()) / 2
            badges.draw_halo(painter, outlines[1], palette.SELECTED)
            badges.draw_arrow(painter, start.center(), end.center(), (clear, clear), palette.SELECTED)

    def _round(self, gap: Gap) -> QRectF:
        rect = self.scene.outline_of(gap).boundingRect()
        return rect.adjusted(-rect.width(), -rect.height(), rect.width(), rect.height())

    def _paint_the_way(self, painter: QPainter, piece: Placed | None, gap: Gap | None) -> None:
        """A ring round the piece, its gap, and an arrow from the one to the other."""
        in_hand = self.workspace.hand.answer is not None
        radius = 0.0
        if piece and (gap or in_hand or self.needs_ring(piece.piece.id)):
            radius = badges.draw_ring(
                painter, self.view.map(piece.middle), piece.size * self.view.m11(), palette.SELECTED
            )
        if gap:
            outline = self.view.map(self.scene.outline_of(gap))
            middle = outline.boundingRect().center()
            px = QLineF(outline.at(0), outline.at(1)).length()
            badges.draw_halo(painter, outline, palette.SELECTED, min(2.5, 1 + px / 35))
            clear = badges.draw_ring(painter, middle, px, palette.SELECTED) if in_hand else 0.7 * px
            if piece:
                badges.draw_arrow(painter, self.view.map(piece.middle), middle, (radius, clear + 3), palette.SELECTED)

    def _paint_group(self, painter: QPainter) -> None:
        group = self.workspace.selection.group
        puzzle = self.workspace.document.shown
        if group in puzzle.groups and group and (index := puzzle.photo_index(group.photo_id)) in self.frames:
            for ring in group.outlines:
                badges.draw_halo(painter, (self.scene.poses[index] * self.view).map(to_polygon(ring)), palette.SELECTED)

    def _show_gap(self) -> None:
        """For a cell or the hand; a selected piece brings its gap along."""
        if self.scene.carry and not self.gesture:
            self.fit()
        elif (gap := self.scene.gap) and self.isVisible() and not self.gesture:
            if self.workspace.selection.piece in self.placed:
                self.show_piece(self.workspace.selection.piece)
            else:
                self.bring_into_view(self._round(gap))

    def _paint_photos(self, painter: QPainter, view: QTransform, detailed: bool) -> None:
        photos = self.workspace.document.shown.photos
        art = self.scene.art.photos
        blurred: list[tuple[float, int]] = []
        for number, (index, frame) in enumerate(self.frames.items(), 1):
            photo = photos[index]
            rect = view.mapRect(frame)
            px = view.m11() * self.devicePixelRatioF()
            seen = rect & QRectF(self.rect())
            if seen.isEmpty():
                continue
            if image := art.image(photo, px):
                self._draw_photo(painter, view, index, image)
            else:
                painter.fillRect(rect, QColor(self.theme.colours.empty_cell))
            if px > art.SMALL_PX:
                blurred.append((seen.width() * seen.height(), index))
            if len(self.frames) > 1 and MARGIN * view.m11() >= 10:
                painter.setPen(QColor(self.theme.colours.muted))
                painter.setFont(badges.font(10))
                painter.drawText(rect.topLeft() - QPointF(0, 3), f"Photo {number}")
        if detailed:
            art.sharpen([photos[index] for _, index in sorted(blurred, reverse=True)])

    def _paint_locator(self, painter: QPainter) -> None:
        """When zoomed in, the whole photo in a corner, so that a piece can still be found on the table."""
        seen = self.view.inverted()[0].mapRect(QRectF(self.rect()))
        index = self.scene.photo_at(seen.center())
        if index is None or max(seen.width(), seen.height()) > 0.8:
            return
        frame = self.frames[index]
        photo = self.workspace.document.shown.photos[index]
        corner = self._free_corner(frame.size() * LOCATOR_PX) - frame.topLeft() * LOCATOR_PX
        small = QTransform(LOCATOR_PX, 0, 0, LOCATOR_PX, corner.x(), corner.y())
        if image := self.scene.art.photos.image(photo, LOCATOR_PX * self.devicePixelRatioF()):
            self._draw_photo(painter, small, index, image)
            badges.draw_halo(painter, QPolygonF(small.mapRect(frame)), badges.WHITE, 1)
            badges.draw_halo(painter, QPolygonF(small.mapRect(seen & frame)), palette.SELECTED, 1.5)

    def _free_corner(self, size: QSizeF) -> QPointF:
        """The top left of a box in a corner of the view, where it hides neither the ringed piece nor its gap."""
        piece = self.scene.ringed_piece
        gap = self.scene.gap
        marks = [piece.outline(self.view)] if piece else []
        marks += [self.view.map(self.scene.outline_of(gap))] if gap else []
        right = self.width() - size.width() - INSET_PX
        bottom = self.height() - size.height() - INSET_PX
        corners = QPointF(INSET_PX, bottom), QPointF(right, bottom), QPointF(INSET_PX, INSET_PX)
        return min(corners, key=lambda at: sum(mark.boundingRect().intersects(QRectF(at, size)) for mark in marks))

    def _spotlight(self, painter: QPainter, view: QTransform, ids: Collection[int], colour: QColor) -> None:
        lit = self.in_sight(ids, view)
        shapeless = self._typical_size * view.m11() < ZOOM_BELOW_PX
        if shapeless and len(lit) > MAX_HALO_OUTLINES:  # outlines would be slow, and show nothing
            self._dim(painter, view, [])
            _draw_boxes(painter, view, lit, colour, QBrush(palette.faded(colour, 110)))
        else:
            self._dim(painter, view, [placed.outline(view) for placed in lit])
            self.draw_outlines(painter, view, lit, colour)

    def _dim(self, painter: QPainter, view: QTransform, but: Sequence[QPolygonF]) -> None:
        """What stays lit is the photo as it was taken, not the piece as it is evened out for the board."""
        shade = QPainterPath()
        for frame in self.frames.values():
            shade.addRect(view.mapRect(frame) & QRectF(self.rect()))
        for outline in but:
            shade.addPolygon(outline)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillPath(shade, DIMMING)
        painter.restore()

    def _show_trial(self) -> None:
        if trial := self.workspace.advisor.trial:
            self.show_piece(trial.piece)
        self.update()

    def _add_piece(self, rect: QRectF) -> None:
        area = self.view.inverted()[0].mapRect(rect)
        index = self.scene.photo_at(area.center())
        if index is None:
            self.workspace.messages.say("Draw the box on a photo.")
            return
        box = self.scene.poses[index].inverted()[0].mapRect(area & self.frames[index]).toRect()
        self.cancel_prompt()
        photo = self.workspace.document.shown.photos[index]
        self.workspace.solver.request(changes.add_piece(photo, (box.left(), box.top(), box.right(), box.bottom())))


def _draw_boxes(painter: QPainter, view: QTransform, pieces: Sequence[Placed], line: QColor, fill: QBrush) -> None:
    """A photo at a time, since freeing a Qt object for each piece would give up the interpreter lock each time."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for _, group in groupby(pieces, lambda placed: placed.piece.photo):
        members = list(group)
        for colour, brush, shift in ((DIMMING, QBrush(), 1), (line, fill, 0)):
            painter.setTransform(members[0].pose * view * QTransform.fromTranslate(shift, shift))
            painter.setPen(QPen(colour, 0))
            painter.setBrush(brush)
            painter.drawRects([placed.sprite.box for placed in members])
    painter.restore()
