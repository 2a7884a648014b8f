"""The solved puzzle."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPixmap, QPolygonF, QTransform

from app.drawing import badges, board_parts, palette
from app.drawing.board_layout import BoardLayout
from app.drawing.board_scene import BoardScene
from app.drawing.piece_art import Sprite
from app.drawing.portraits import in_place
from app.drawing.scene import fill_pieces
from app.drawing.sets import draw_zone_key
from app.state.display import Overlay, Reveal
from app.state.solver import has_board
from app.window.look.theme import Theme
from app.window.views.canvas import ARROWS, Gesture
from app.window.views.gestures import FreeTurnHandle, GroupDrag, PickOrPan, RubberBand, TurnHandle
from app.window.views.piece_view import EXTEND, LABELLED_PX, PieceView
from pipeline import edits
from pipeline.board import STEPS, beside, side_facing
from pipeline.core.layout import Site, bounding, middle_of
from pipeline.export.phrases import counted
from pipeline.guidance.certainty import chance_of, hedged, is_a_guess, lacks_grid
from pipeline.guidance.sets import Part

HANDLE_PX = 24
GHOST_OPACITY = 0.45
STEP_REACH_CELLS = 8  # how far an arrow key looks for the next piece
LEAST_STEP = 0.3  # board units that it goes at least, in a free cut
RIVAL_LABEL_PX = 18
RIVAL_SIZE = 0.7  # of the ring round another place, beside the answer's
DIMMING = QColor(10, 12, 18, 110)
MAX_LANDING_PIECES = 12  # a larger drag shows only the cells that it would land on


class Handle(NamedTuple):
    pivot: QPointF  # the middle of the selection
    grip: QPointF


def _doubt_marks(cell_px: float) -> tuple[QColor, QBrush | None]:
    """The line round a doubtful piece, and its hatching. A small one has a faint line alone, or it is hidden."""
    if cell_px < LABELLED_PX:
        return palette.faded(palette.DOUBTFUL, 170), None
    return palette.DOUBTFUL, badges.hatching(round(min(max(cell_px / 2.5, 12), 18)), palette.DOUBTFUL.rgb())


class BoardView(PieceView):
    scene: BoardScene

    def __init__(
        self, scene: BoardScene, theme: Theme, begin_drag: Callable[["BoardView", int, QPointF], Gesture]
    ) -> None:
        super().__init__(scene, theme, "Board")
        workspace = self.workspace
        self._begin_drag = begin_drag
        self._has_pointer = False
        self._lifted: Collection[int] = ()
        self._landing: Mapping[int, Site] = {}
        self.displaced = 0  # how many pieces a drop would push aside
        scene.art.groups.changed.connect(self.invalidate)
        workspace.hand.changed.connect(self._show_answer)
        scene.art.photos.picture_changed.connect(self.invalidate)
        workspace.display.hints_changed.connect(self.refresh)
        workspace.advisor.tried.connect(self._show_trial)
        workspace.selection.changed.connect(self._show_cell)
        workspace.solver.working_changed.connect(self.update)

    @property
    def cells(self) -> BoardLayout:
        return self.scene.cells

    def bounds(self) -> QRectF:
        return self.cells.bounds

    def portrait_at(self, sprite: Sprite, site: Site, size: QSize, rows: float, line: QColor) -> QPixmap:
        return in_place(self.scene, sprite, site, size, rows, line, self.theme.colours, self.devicePixelRatioF())

    def lift(self, piece_ids: Collection[int]) -> None:
        """Leave these out while they are being dragged."""
        self._lifted = piece_ids
        self.invalidate()

    def show_landing(self, places: Mapping[int, Site], displaced: int = 0) -> None:
        self._landing = places
        self.displaced = displaced
        self.update()

    def start_choosing(self) -> None:
        """The next box drawn, with the mouse or the keys, is the part of the picture to sort out."""
        self.ask_for_box("Drag a box round a part of the picture", self._choose_part)

    def paint_scene(self, painter: QPainter, view: QTransform, detailed: bool) -> None:
        workspace = self.workspace
        colours = self.theme.colours
        puzzle = self.workspace.document.shown
        overlays = workspace.display.overlays
        seen = [p for p in self.pieces_seen(view) if p.piece.id not in self._lifted]
        if not (has_board(puzzle) or puzzle.layout.groups):
            painter.setPen(QColor(colours.muted))
            text = (
                "The solution will stay hidden." if workspace.display.no_spoilers else "The solved puzzle appears here."
            )
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
        self.scene.draw(painter, view, seen, colours)
        if Overlay.GHOST in overlays and self.scene.art.photos.picture:
            board_parts.draw_picture(painter, view, self.cells, self.scene.art.photos.picture, GHOST_OPACITY)
        if not detailed:
            return
        if Overlay.GRID in overlays and puzzle.layout.has_cells:
            board_parts.draw_grid(painter, view, self.cells, QColor(255, 255, 255, 200))
        if Overlay.CONFIDENCE in overlays:
            doubtful = (placed for placed in seen if self.scene.is_in_doubt(placed.piece.id))
            fill_pieces(painter, view, doubtful, *_doubt_marks(view.m11()))
        board_parts.draw_group_marks(painter, view, self.cells, puzzle.layout.groups)
        if isinstance(part := workspace.display.pile, Part):
            badges.draw_halo(painter, QPolygonF(view.mapRect(self.cells.rect(*part))), palette.MOVED)
        group = set(workspace.selection.pieces if len(workspace.selection.pieces) > 1 and not self._lifted else ())
        if workspace.document.shown is workspace.document.puzzle:
            moved = self.in_sight(workspace.document.revision.moved - group, view)
            self.draw_outlines(painter, view, moved, palette.MOVED)
        self.draw_outlines(painter, view, self.in_sight(group, view), palette.SELECTED)
        draw_zone_key(painter, view, self.scene)
        self.scene.draw_overlays(painter, view, seen)
        self.draw_all_badges(painter, view, seen)
        if not puzzle.awaits_grid:  # they would pass for rows and columns
            board_parts.draw_rulers(painter, view, self.cells, colours)

    def paint_marks(self, painter: QPainter) -> None:
        if self.prompt:
            self.prompt.paint(painter, active=self.gesture is None)
            return
        if not self._lifted:
            self._paint_selection(painter)
            self._paint_answer(painter)
        trial = self.workspace.advisor.trial
        landing = self._landing or ({trial.piece: trial.spot} if trial and trial.spot else {})
        colour = palette.SELECTED if self._landing else palette.SUGGESTED
        for piece_id, spot in landing.items():
            if len(landing) > MAX_LANDING_PIECES:
                rect = self.view.mapRect(self.cells.site_rect(spot)).toRect().adjusted(1, 1, 0, 0)
                painter.fillRect(rect, palette.faded(colour, 110))
            elif sprite := self.scene.art.pieces.sprites.get(piece_id):
                placed = self.scene.placed_at(sprite, spot)
                placed.draw(painter, self.view)
                placed.highlight(painter, self.view, colour, 2.5)
        if self.displaced:
            text = f"{counted(self.displaced, 'piece')} in the way will be placed afresh"
            badges.draw_label(painter, QPointF(self.width() / 2, 14), text, height=20)

    def _paint_answer(self, painter: QPainter) -> None:
        """The piece in the hand, ringed, and its other places. Lines lead to its row and column, if those are sure."""
        hand = self.workspace.hand
        if self.scene.is_mostly_picture:
            self._dim_picture(painter)
        for rank, option in hand.rivals.items():
            middle = self.view.map(self.cells.site_rect(option.site).center())
            radius = badges.draw_ring(painter, middle, RIVAL_SIZE * self.view.m11(), palette.DOUBTFUL)
            badges.draw_label(painter, middle - QPointF(0, radius), f"{rank + 1}?", palette.DOUBTFUL, RIVAL_LABEL_PX)
        if hand.answer and hand.shown_spot:
            placed = self.scene.placed_at(self.scene.art.pieces.in_hand(hand.answer), hand.shown_spot)
            middle = self.view.map(placed.middle)
            frame = self.view.mapRect(self.cells.main)
            placed.draw(painter, self.view)
            placed.highlight(painter, self.view, palette.SELECTED, 2)
            radius = badges.draw_ring(painter, middle, self.view.m11(), palette.SELECTED)
            x, y = middle.toTuple()
            lines = [QLineF(x, y - radius, x, frame.top())] if y - radius > frame.top() else []
            lines += [QLineF(x - radius, y, frame.left(), y)] if x - radius > frame.left() else []
            has_numbers = self.cells.layout.has_cells and not (hand.shown_spot.island or lacks_grid(hand.answer.found))
            badges.draw_halo_lines(painter, lines if has_numbers else [], palette.SELECTED, 1)
        elif hand.option:
            self._paint_region(painter, hand.option.site, hand.revealed, hand.option.chance)

    def _dim_picture(self, painter: QPainter) -> None:
        """All but the ringed places, which would be hard to find in its full colours."""
        hand = self.workspace.hand
        sizes = [(option.site, RIVAL_SIZE) for option in hand.rivals.values()]
        sizes += [(hand.shown_spot, 1.0)] if hand.shown_spot else []
        shade = QPainterPath()
        shade.addPolygon(self.view.map(self.cells.edge))
        for site, size in sizes:
            ring = QPainterPath()
            radius = badges.ring_radius(size * self.view.m11())
            ring.addEllipse(self.view.map(self.cells.site_rect(site).center()), radius, radius)
            shade -= ring
        if sizes:
            painter.fillPath(shade, DIMMING)

    def _paint_region(self, painter: QPainter, site: Site, revealed: Reveal, chance: float) -> None:
        region = self.view.mapRect(self.cells.region(site, revealed))
        painter.fillRect(region, palette.faded(palette.SELECTED, 70))
        badges.draw_halo(painter, QPolygonF(region), palette.SELECTED)
        badges.draw_label(
            painter, QPointF(region.center().x(), region.top()), hedged("Somewhere here", chance), height=20
        )

    def _paint_selection(self, painter: QPainter) -> None:
        selection = self.workspace.selection
        puzzle = self.workspace.document.shown
        if selection.piece in self.placed:  # clear of the veil
            self.placed[selection.piece].draw(painter, self.view)
        super().paint_marks(painter)
        if selection.group and selection.group in puzzle.layout.groups:
            from_cells = self.cells.from_group(selection.group) * self.view
            board_parts.outline_group(painter, from_cells, selection.group, palette.SELECTED, 2.5)
        cell = selection.cell
        chosen = selection.piece
        if chosen and (site := puzzle.layout.sites.get(chosen)) and not is_a_guess(puzzle, chosen):
            revealed = self.workspace.display.revealed(chosen)
            if revealed in (Reveal.REGION, Reveal.NEARBY):
                self._paint_region(painter, site, revealed, chance_of(puzzle, chosen))
            elif revealed is Reveal.CELL and chosen not in self.placed:  # it is part of the built work
                cell = self.cells.layout.cell_of(site)
            elif revealed is Reveal.CELL and self.needs_ring(chosen):
                badges.draw_ring(painter, self.point_of(chosen), self.view.m11(), palette.SELECTED)
        if cell:
            badges.draw_halo(painter, QPolygonF(self.view.mapRect(self.cells.rect(cell))), palette.SELECTED)
        if selection.hole:
            badges.draw_halo(painter, self.view.map(self.cells.ring(selection.hole.outline)), palette.SELECTED)
        if self._has_pointer and (handle := self.handle()):  # or it would always cover a neighbour
            badges.draw_sign(painter, handle.grip, "rotate-cw", palette.SELECTED, HANDLE_PX)

    def handle(self) -> Handle | None:
        """What turns the selection."""
        sites = self.workspace.corrections.selected_sites() if self.workspace.editable else {}
        if not sites:
            return None
        rect = self.view.mapRect(self.cells.area_rect(bounding(list(map(self.cells.layout.site_area, sites.values())))))
        gap = 6 if rect.width() > 2 * HANDLE_PX else 12  # clear of a small piece
        corner = rect.topRight() + QPointF(gap, -gap)
        inside = QPointF(min(corner.x(), self.width() - HANDLE_PX / 2), max(corner.y(), HANDLE_PX / 2))
        return Handle(rect.center(), inside if (inside - corner).manhattanLength() < 2 * HANDLE_PX else corner)

    def begin_gesture(self, event: QMouseEvent) -> Gesture:
        point = event.position()
        handle = self.handle()
        if self.prompt:
            return RubberBand(point, self._choose_part, partial(self._choose_part, QRectF(point, point)))
        if handle and (point - handle.grip).manhattanLength() < 0.7 * HANDLE_PX:
            return (TurnHandle if self.cells.layout.has_cells else FreeTurnHandle)(self, handle.pivot, point)
        if self.scene.rival_at(self.to_scene(point)) is not None:
            return PickOrPan(self, point)
        if event.modifiers() & EXTEND:
            return RubberBand.selecting(self, point)
        if self.workspace.editable and (piece_id := self.piece_at(point)) is not None:
            return self._begin_drag(self, piece_id, point)
        # A group on the board may cover most of it, so it is carried only once it is selected: else a drag pans.
        group = self.cells.group_at(self.cells.cell_at(self.to_scene(point)))
        working = self.workspace.solver.working
        if group and not working and (not group.placed or group is self.workspace.selection.group):
            return GroupDrag(self, self.cells, group, point)
        return PickOrPan(self, point)

    def hover(self, point: QPointF | None) -> None:
        super().hover(point)
        if self._has_pointer != (point is not None):
            self._has_pointer = point is not None
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        board = self.workspace.document.shown.board
        piece_id = self.piece_at(event.position())
        if piece_id is not None and self.cells.layout.sites[piece_id].island:
            self.workspace.selection.select(edits.island_of(board, piece_id))
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = ARROWS.get(Qt.Key(event.key()))
        if step and not self.prompt and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            go = self._step if self.cells.layout.has_cells else self._step_freely
            go(STEPS.index(step[::-1]), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _step(self, direction: int, extend: bool) -> None:
        """Select the next piece or empty cell that way, across the gaps between islands too."""
        selection = self.workspace.selection
        board = self.workspace.document.shown.board
        last = board.spots.get(selection.pieces[-1]) if selection.pieces else None
        display = self.workspace.display
        start = self.cells.layout.cell_of(last) if last and display.shows(selection.pieces[-1]) else selection.cell
        cell = start or (0, 0)
        for _ in range(STEP_REACH_CELLS):
            if start:
                cell = beside(cell, side_facing(direction, board.turn))
            if (occupant := self.cells.occupants.get(cell)) and occupant in self.placed:
                selection.select([*(i for i in selection.pieces if extend and i != occupant), occupant])
                return
            if self.cells.is_on_main(cell) and not extend:
                selection.select_cell(cell)
                return

    def _step_freely(self, direction: int, extend: bool) -> None:
        """Select the nearest piece or gap that way. Where nothing is picked, start from the top left."""
        selection = self.workspace.selection
        layout = self.cells.layout
        shown = [i for i in selection.pieces[-1:] if i in self.placed]
        here = layout.sites[shown[0]] if shown else selection.hole and selection.hole.place
        sites = [*layout.sites.values(), *(hole.place for hole in layout.holes if not extend)]
        down, right = STEPS[side_facing(direction, layout.board.turn)]
        start = complex(*(middle_of(layout.site_area(here)) if here else layout.frame[:2]))
        costs = {}
        for site in sites:
            away = (complex(*middle_of(layout.site_area(site))) - start) / complex(right, down)
            if not here:
                costs[site] = abs(away)
            elif away.real > max(abs(away.imag) / 2, LEAST_STEP):
                costs[site] = abs(away) + abs(away.imag)
        if not costs:
            return
        site = min(costs, key=costs.__getitem__)
        piece_id = next((i for i in self.placed if layout.sites[i] is site), None)
        if piece_id:
            selection.select([*(i for i in selection.pieces if extend and i != piece_id), piece_id])
        elif not site.island:
            selection.select_point(site.x, site.y)

    def _choose_part(self, rect: QRectF) -> None:
        """A click takes the part round it."""
        grid = self.cells.layout.ruling
        first, last = (self.cells.cell_at(self.to_scene(corner)) for corner in (rect.topLeft(), rect.bottomRight()))
        part = Part.between(first, last, grid)
        if part is None:
            self.workspace.messages.say("Draw the box on the board.")
            return
        self.cancel_prompt()
        self.workspace.display.choose_pile(Part.around(first, grid) if rect.isNull() else part)

    def _show_cell(self) -> None:
        selection = self.workspace.selection
        if selection.cell:
            self.bring_into_view(self.cells.rect(selection.cell))
        elif selection.hole:
            self.bring_into_view(self.cells.site_rect(selection.hole.place))
        elif selection.group in self.cells.layout.groups and selection.group and not self.gesture:
            self.bring_into_view(self.cells.group_rect(selection.group))

    def _show_answer(self) -> None:
        """The whole board, which tells best where on the table to reach. The side panel has the close-up."""
        if (self.workspace.hand.spot or self.workspace.hand.rivals) and not self.fitted:
            self.fit()

    def _show_trial(self) -> None:
        trial = self.workspace.advisor.trial
        if trial and trial.spot:
            self.bring_into_view(self.cells.site_rect(trial.spot))
        self.update()
