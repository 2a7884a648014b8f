"""The card: what both views say and show of whatever is picked."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from app.drawing import badges, palette
from app.drawing.art import Art
from app.drawing.board_scene import BoardScene
from app.drawing.palette import Colours
from app.drawing.piece_art import Sprite
from app.drawing.portraits import centred, in_place
from app.state import wording
from app.state.display import Reveal
from app.state.table import photo_numbers
from app.state.workspace import Workspace
from pipeline.board import Cell, Spot
from pipeline.core.free_layout import WIDE_HOLE
from pipeline.core.layout import Hole, Site
from pipeline.core.table import Group
from pipeline.guidance import patches
from pipeline.guidance.certainty import CANNOT_TELL, chance_of, hedged, is_a_guess

SURROUNDINGS_ROWS = 2.4
MARGIN = 0.07  # of a picture's side


class Card(NamedTuple):
    topic: str  # the same for each card that tells more of one thing
    title: str
    lines: list[str]  # the first is the answer
    hint: str = ""  # the button that gives more away
    sprite: Sprite | None = None
    lies_turned: int = 0  # quarter turns from its photo to what the person sees
    spot: Site | None = None  # if it may be seen
    region: tuple[Site, Reveal] | None = None  # if only the part of the board round it may
    sought: QImage | None = None  # for a gap with no piece: what that piece looks like
    laid: bool | None = None  # None for what cannot be laid

    @property
    def captions(self) -> list[str]:
        """One for each of its pictures."""
        if self.sprite:
            return ["As it lies", "As it goes in"] if self.spot else ["As it lies"]
        return ["Look for this"] if self.sought else []


def card_of(workspace: Workspace, art: Art) -> Card | None:
    selection = workspace.selection
    if workspace.hand.answer:
        return _in_hand(workspace, art)
    if selection.piece:
        return _piece(workspace, art, selection.piece)
    if selection.pieces:
        laid = workspace.document.shown.board.laid.issuperset(selection.pieces)
        return Card("pieces", "Several", [f"{len(selection.pieces):,} pieces", "They move and turn as one."], laid=laid)
    if selection.group:
        return _group(workspace, selection.group)
    if selection.hole:
        return _hole(workspace, art, selection.hole)
    return _cell(workspace, art, selection.cell) if selection.cell else None


def lying_pose(card: Card, rect: QRectF) -> QTransform:
    assert card.sprite
    return centred(card.sprite.piece, _inside(rect), 90 * card.lies_turned)


def draw_picture(painter: QPainter, rect: QRectF, card: Card, index: int, board: BoardScene, colours: Colours) -> None:
    """`index` counts the card's captions."""
    ratio = painter.device().devicePixelRatioF()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.fillRect(rect, QColor(colours.empty_cell))
    if card.sprite and card.spot and index:
        size = rect.size().toSize()
        pixmap = in_place(board, card.sprite, card.spot, size, SURROUNDINGS_ROWS, palette.SELECTED, colours, ratio)
        painter.drawPixmap(rect.topLeft(), pixmap)
    elif card.sprite:
        pose = lying_pose(card, rect)
        painter.setTransform(pose)
        card.sprite.draw(painter, 0.75 * rect.height() * ratio)
        painter.resetTransform()
        if card.spot:
            badges.draw_up_arrows(painter, [pose.map(board.up_arrow(card.sprite, card.spot))])
    elif card.sought:
        room = _inside(rect)
        fitted = QRectF(card.sought.rect())
        fitted.setSize(fitted.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        fitted.moveCenter(room.center())
        painter.drawImage(fitted, card.sought)


def _inside(rect: QRectF) -> QRectF:
    margin = MARGIN * rect.height()
    return rect.adjusted(margin, margin, -margin, -margin)


def _in_hand(workspace: Workspace, art: Art) -> Card:
    hand = workspace.hand
    assert hand.answer
    topic = f"hand-{hand.answer.piece.id}" if hand.answer.known else "hand"
    lines = wording.hand_facts(hand)
    hint = wording.next_hint(hand.puzzle, hand.spot, hand.revealed)
    sprite = art.pieces.in_hand(hand.answer)
    card = Card(topic, wording.hand_title(hand), lines, hint, sprite, laid=False if hand.spot else None)
    return (
        card._replace(region=hand.spot and (hand.spot, hand.revealed))
        if hand.is_place_hidden
        else card._replace(spot=hand.spot)
    )


def _piece(workspace: Workspace, art: Art, piece_id: int) -> Card:
    puzzle = workspace.document.shown
    display = workspace.display
    is_guess = is_a_guess(puzzle, piece_id)
    spot = None if is_guess else puzzle.layout.sites.get(piece_id)
    revealed = display.revealed(piece_id) if spot else Reveal.CELL
    numbers = photo_numbers(puzzle)
    number = numbers.get(puzzle.by_id[piece_id].photo) if len(numbers) > 1 else None
    card = Card(
        f"piece-{piece_id}",
        f"Piece {piece_id}, in photo {number}" if number else f"Piece {piece_id}",
        [wording.PLACE_HIDDEN],
        wording.next_hint(puzzle, spot, revealed),
        art.pieces.sprites.get(piece_id),
        display.table_turn,
        laid=None if is_guess else piece_id in puzzle.board.laid,
    )
    if revealed is Reveal.NOTHING:
        return card
    if revealed is not Reveal.CELL:
        return card._replace(
            lines=[hedged(wording.REGION_MARKED, chance_of(puzzle, piece_id))], region=spot and (spot, revealed)
        )
    return card._replace(lines=wording.facts(puzzle, piece_id, display.table_turn), spot=spot)


def _group(workspace: Workspace, group: Group) -> Card:
    puzzle = workspace.document.shown
    if group in patches.patches(puzzle):
        lines = wording.patch_facts(puzzle, group, workspace.display.table_turn)
        return Card(f"patch-{group.id}", f"Patch of {group.count:,}", lines, laid=patches.is_laid(puzzle, group))
    cell = workspace.selection.cell
    place = [wording.place(puzzle, Spot(*cell, 0))] if cell else []
    count = f"{group.count:,}" if puzzle.layout.has_cells else f"about {group.count:,}"
    return Card("group", f"Group of {count}", [*wording.group_facts(group), *place])


def _cell(workspace: Workspace, art: Art, cell: Cell) -> Card:
    puzzle = workspace.document.shown
    place = wording.place(puzzle, Spot(*cell, 0))
    if cell in puzzle.constraints.filled:
        return Card("built", "Filled cell", ["Built already", place])
    if occupant := puzzle.layout.occupant(Spot(*cell, 0)):
        return _hidden(workspace, occupant, place)
    sought = art.sought.image(cell, printed=workspace.display.shows_picture)
    return Card("gap", "Gap", wording.gap_facts(puzzle, cell), sought=sought)


def _hole(workspace: Workspace, art: Art, hole: Hole) -> Card:
    puzzle = workspace.document.shown
    if occupant := puzzle.layout.occupant(hole.place):
        return _hidden(workspace, occupant, wording.place(puzzle, hole.place))
    is_printed = bool(puzzle.corners) and workspace.display.shows_picture
    sought = art.sought.image(hole, is_printed) if is_printed or hole.pieces < WIDE_HOLE else None
    return Card("gap", "Gap", wording.hole_facts(puzzle, hole), sought=sought)


def _hidden(workspace: Workspace, occupant: int, place: str) -> Card:
    """A gap whose piece is kept from sight."""
    if is_a_guess(workspace.document.shown, occupant):
        return Card("gap", "Gap", [place, f"{CANNOT_TELL} which piece goes here."])
    return Card("gap", "Gap", [place], wording.SHOW_PIECE)
